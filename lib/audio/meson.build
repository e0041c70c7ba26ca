# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files(
  'channels.c', 'conditioner.c', 'echo.c', 'offset.c', 'resampler.c', 'residue.c', 'samples.c',
  'speech.c',
)
