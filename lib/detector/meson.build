# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files(
  'answered.c', 'array.c', 'readings.c', 'backend.c', 'candidates.c', 'confirmation.c', 'detector.c', 'ears.c', 'phrases.c', 'queue.c', 'stream.c', 'words.c',
)
