# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Only kwsctl and tests make or check all of the APU's images, so this is no part of libkws.
libkws_firmware = declare_dependency(
  link_with: static_library('kws-firmware', 'pack.c', '../../apu/apuc.c', '../../apu/apumc.c',
                            dependencies: libkws),
  dependencies: libkws,
)
