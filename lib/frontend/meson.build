# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files('features.c', 'frontend.c', 'history.c', 'micro.c', 'rows.c')
