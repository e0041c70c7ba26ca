# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files(
  'average.c', 'cut.c', 'debounce.c', 'foreground.c', 'match.c', 'near-miss.c', 'opening.c',
  'paths.c', 'recognizer.c', 'search.c', 'sentence-readings.c', 'sentence-search.c', 'trigger.c',
  'utterance.c',
)
