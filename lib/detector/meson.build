# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files(
  'answered.c',
  'array.c',
  'backend.c',
  'candidates.c',
  'channel-groups.c',
  'confirmation.c',
  'detector.c',
  'lanes.c',
  'phrases.c',
  'queue.c',
  'readings.c',
  'recent-events.c',
  'stream.c',
)
kws_sources += files('choice.c', 'recognizers.c', 'sentence-set.c', 'sentences.c')
