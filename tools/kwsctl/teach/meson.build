# SPDX-License-Identifier: GPL-2.0-only OR MIT
kwsctl_sources += files(
  'lesson.c',
  'likeness.c',
  'mistakes.c',
  'recordings.c',
  'sound.c',
  'store.c',
  'teach.c',
)

if get_option('daemon')
  kwsctl_dependencies += alsa
  kwsctl_sources += files('live.c', 'microphone.c')
endif
