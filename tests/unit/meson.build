# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `make test` runs these under ASan and UBSan.
unit_support = declare_dependency(
  link_with: static_library('unit-support', 'support.c', dependencies: [libkws, cmocka]),
  include_directories: include_directories('.'),
  dependencies: [libkws_firmware, cmocka],
)

# By a test's name: its sources, and what more its link needs.
unit_tests = {}
unit_link_args = {}
foreach folder : ['stream', 'firmware', 'model', 'kernels', 'runtime', 'confirmer']
  subdir(folder)
endforeach

foreach name, sources : unit_tests
  program = executable('test-' + name, sources, dependencies: unit_support,
                       link_args: unit_link_args.get(name, []))
  test(name, program,
    env: {
      'KWSD_SHARED': meson.project_source_root() / '../shared',
      'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
    },
    timeout: 240,
  )
endforeach
