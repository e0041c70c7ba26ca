# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_includes = include_directories('include', '.', '..')
kws_dependencies = [
  cc.find_library('m'),
  dependency('jansson'),
  dependency('libmd'),
  dependency('soxr'),
  dependency('speexdsp'),
  dependency('threads'),
  dependency('zlib'),
]

kws_sources = files('../driver/apu/apum.c')
foreach stage : ['util', 'audio', 'frontend/dsp', 'network', 'kernels', 'frontend',
                 'network/program', 'phrase', 'sentence', 'model', 'apu', 'taught', 'keyword',
                 'decoder', 'scorer', 'detector', 'confirmer', 'runtime']
  subdir(stage)
endforeach

shipped_models = []
foreach name : ['commands', 'wake-words', 'phonemes']
  shipped_models += files('../models' / name + '.tflite', '../models' / name + '.ini')
endforeach
kws_sources += [
  files('model/shipped.c'),
  custom_target(output: 'shipped-models.h', command: [files('../tools/scripts/embed'), shipped_models],
                capture: true),
]
# As files too, for other runtimes and as a start for one's own card.
install_data(shipped_models, install_dir: get_option('datadir') / 'kwsd/models')

kws_libraries = both_libraries('kws', kws_sources,
  include_directories: kws_includes,
  dependencies: kws_dependencies,
  c_args: [vector_args, '-DKWSD_DATADIR="@0@"'.format(get_option('prefix') / get_option('datadir'))],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: 1,
  install: true,
)
install_headers('include/kws.h')
import('pkgconfig').generate(kws_libraries, name: 'libkws', description: 'Keyword spotting')

# The project's programs link statically, and so reach the internal functions too.
libkws = declare_dependency(
  link_with: kws_libraries.get_static_lib(),
  include_directories: kws_includes,
  dependencies: kws_dependencies,
)

# Only kwsctl and tests make or check all of the APU's images, so this is no part of libkws.
libkws_firmware = declare_dependency(
  link_with: static_library('kws-firmware', 'apu/pack.c', '../driver/apu/apuc.c',
                            '../driver/apu/apumc.c', dependencies: libkws),
  dependencies: libkws,
)
