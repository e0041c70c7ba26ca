# SPDX-License-Identifier: GPL-2.0-only OR MIT
# tests/fuzz/run builds these, with Clang.
fuzz_targets = {
  'card': [],
  'config': [],
  'firmware': [],
  'manifest': [],
  'model': [],
  'phrase': [],
  'sentences': [],
  'taught': [],
  'vela': vela_reader_sources,
}
foreach name, sources : fuzz_targets
  executable('fuzz-' + name, name + '.c', sources, include_directories: '../../tools',
    dependencies: libkws_firmware, link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
if get_option('daemon')
  executable('fuzz-wyoming', 'wyoming.c', wyoming_session_sources,
    dependencies: wyoming_dependencies, link_args: '-fsanitize=fuzzer', build_by_default: false)
endif

executable('blank-images', 'blank-images.c', dependencies: libkws_firmware, build_by_default: false)
