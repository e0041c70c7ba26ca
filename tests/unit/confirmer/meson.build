# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The test program is also the process that the client starts.
test('confirmer-client', executable('test-confirmer-client', 'test-client.c',
                                    dependencies: [unit_support, confirmer_client]), timeout: 240)
