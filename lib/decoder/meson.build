# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files('opening.c')
kws_sources += files('average.c', 'debounce.c', 'evidence.c', 'keywords.c', 'match.c', 'near-miss.c', 'paths.c', 'search.c', 'trigger.c')
kws_sources += files('recognizer.c', 'sentence-search.c', 'utterance.c')
