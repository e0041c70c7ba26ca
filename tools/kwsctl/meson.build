# SPDX-License-Identifier: GPL-2.0-only OR MIT
kwsctl_dependencies = [libkws_firmware, tool_common, confirmer_client]
vela_reader_sources = files('model/vela/commands.c', 'model/vela/file.c', 'model/vela/payload.c')
kwsctl_sources = vela_reader_sources + files(
  'bench.c',
  'classify.c',
  'confirming.c',
  'detect.c',
  'features.c',
  'firmware.c',
  'keyword.c',
  'main.c',
  'model/info.c',
  'model/model.c',
  'model/vela/print.c',
  'models.c',
  'playback.c',
)
kwsctl_sources += custom_target(output: 'common-phrases.h', capture: true,
  command: ['awk', '-F\t', '{ printf "{ %c%s%c, %d },", 34, $1, 34, $2; print "" }',
            files('../../models/common-phrases.tsv')])

if get_option('daemon')
  subdir('bus')
endif
