# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files('conditioner.c', 'offset.c', 'resampler.c', 'samples.c', 'speech.c')
