# SPDX-License-Identifier: GPL-2.0-only OR MIT
executable('evaluate', 'evaluate.c', dependencies: libkws)
executable('head-scores', 'head-scores.c', dependencies: libkws)
executable('micro-levels', 'micro-levels.c', dependencies: libkws)
executable('list-sentences', 'list-sentences.c', dependencies: libkws)
