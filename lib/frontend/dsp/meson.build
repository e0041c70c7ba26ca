# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += [
  files('logmel.c', 'mel.c', 'mfcc.c', 'micro-bands.c', 'micro-spectrum.c', 'slaney.c',
        'spectrum.c', 'tables.c'),
  custom_target(output: 'micro-tables.c', command: files('micro-tables.py'), capture: true),
]
