# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files(
  'assignment.c',
  'audio-config.c',
  'config.c',
  'confirming.c',
  'flags.c',
  'models.c',
  'options.c',
  'rating.c',
  'runtime.c',
  'tuning.c',
)
kws_sources += custom_target(output: 'common-phrases.h', capture: true,
  command: ['awk', '-F\t', '{ printf "{ %c%s%c, %d },", 34, $1, 34, $2; print "" }',
            files('../../models/common-phrases.tsv')])
