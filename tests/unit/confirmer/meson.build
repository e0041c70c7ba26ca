# SPDX-License-Identifier: GPL-2.0-only OR MIT
unit_tests += {'confirmer-queue': files('test-queue.c')}

# The test program is also the process that the client starts.
test('confirmer-client', executable('test-confirmer-client', 'test-client.c',
                                    dependencies: unit_support), timeout: 240)

if libseccomp.found()
  executable('unrounded-confirmer', 'unrounded.c', confirmer_sources,
    dependencies: confirmer_dependencies, link_args: '-Wl,--wrap=kernels_choose')
endif
