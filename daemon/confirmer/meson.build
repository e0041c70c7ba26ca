# SPDX-License-Identifier: GPL-2.0-only OR MIT
confirmer_client = declare_dependency(
  link_with: static_library('confirmer-client', 'child.c', 'client.c', 'place.c',
                            dependencies: libkws),
  dependencies: libkws,
)

libseccomp = dependency('libseccomp', required: get_option('confirmer'))
if not libseccomp.found()
  subdir_done()
endif

instruction_sets = {'generic': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {'avx2': ['-mavx2', '-mfma'], 'avx512': ['-mavx512f']}
endif
confirmer_kernels = []
foreach name, flags : instruction_sets
  confirmer_kernels += static_library('whisper-' + name, 'whisper/kernels.c',
    c_args: [flags, '-ffp-contract=fast', '-DKERNELS=kernels_' + name,
             '-DKERNELS_NAME="@0@"'.format(name)],
    include_directories: kws_includes)
endforeach

confirmer_scorer = declare_dependency(
  link_with: static_library('confirmer-scorer',
    'choice.c',
    'scorer.c',
    'whisper/choose.c',
    'whisper/mel.c',
    'whisper/model.c',
    'whisper/spelling.c',
    'whisper/tensors.c',
    'whisper/transformer.c',
    'whisper/weights.c',
    c_args: '-ftree-vectorize',
    link_with: confirmer_kernels,
    dependencies: [libkws, jansson]),
  dependencies: [libkws, jansson],
)
confirmer_sources = files('confine.c', 'main.c')

install_data('kwsd-confirmer-download', install_dir: get_option('bindir'))
