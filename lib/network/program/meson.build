# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files('head.c', 'program.c', 'slider.c')
