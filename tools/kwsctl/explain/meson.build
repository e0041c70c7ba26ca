# SPDX-License-Identifier: GPL-2.0-only OR MIT
kwsctl_sources += files(
  'account.c', 'explain.c', 'picture.c', 'sounds.c', 'spectrogram.c', 'study.c',
)
if get_option('daemon')
  kwsctl_sources += files('event.c')
endif
