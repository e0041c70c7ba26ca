# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files('logmel.c', 'mel.c', 'mfcc.c', 'spectrum.c', 'tables.c')
