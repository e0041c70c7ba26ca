# SPDX-License-Identifier: GPL-2.0-only OR MIT
libseccomp = dependency('libseccomp', required: get_option('confirmer'))
if not libseccomp.found()
  subdir_done()
endif

confirmer_scorer = declare_dependency(
  link_with: static_library('confirmer-scorer',
    'choice.c',
    'scorer.c',
    'whisper/choose.c',
    'whisper/decoder.c',
    'whisper/encoder.c',
    'whisper/layers.c',
    'whisper/mel.c',
    'whisper/open.c',
    'whisper/spelling.c',
    'whisper/tensors.c',
    'whisper/weights.c',
    c_args: vector_args,
    dependencies: [libkws, jansson]),
  dependencies: [libkws, jansson],
)
confirmer_sources = files('confine.c', 'main.c')
confirmer_dependencies = [confirmer_scorer, tool_common, libseccomp]

install_data('kwsd-confirmer-download', install_dir: get_option('bindir'))
