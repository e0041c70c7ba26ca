# SPDX-License-Identifier: GPL-2.0-only OR MIT
kwsctl_dependencies = [libkws_firmware, tool_common]
kwsctl_sources = files(
  'bench.c',
  'classify.c',
  'detect.c',
  'features.c',
  'firmware.c',
  'main.c',
  'model/info.c',
  'model/model.c',
  'playback.c',
)

if get_option('daemon')
  subdir('bus')
endif
