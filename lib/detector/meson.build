# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files('backend.c', 'detector.c', 'queue.c', 'stream.c')
