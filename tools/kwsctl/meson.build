# SPDX-License-Identifier: GPL-2.0-only OR MIT
kwsctl_dependencies = [libkws_firmware, tool_common]
vela_reader_sources = files('model/vela/commands.c', 'model/vela/file.c', 'model/vela/payload.c')
kwsctl_sources = vela_reader_sources + files(
  'bench.c',
  'classify.c',
  'detect.c',
  'features.c',
  'firmware.c',
  'keyword.c',
  'main.c',
  'model/info.c',
  'model/model.c',
  'model/vela/print.c',
  'recording-config.c',
)

subdir('explain')
subdir('search')
subdir('teach')
if get_option('daemon')
  subdir('bus')
endif
