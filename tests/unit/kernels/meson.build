# SPDX-License-Identifier: GPL-2.0-only OR MIT
# No vector leaves the emulation's file, so how one would be passed does not matter.
emulated_vnni = static_library('emulated-vnni', 'emulated-vnni.c',
  c_args: '-Wno-psabi', dependencies: libkws)
unit_support = declare_dependency(link_with: emulated_vnni, dependencies: unit_support)

unit_tests += {
  'kernels-choice': files('choice.c'),
  'kernels-frontend': files('frontend.c'),
  'kernels-network': files('network.c', 'nodes.c'),
  'kernels-product': files('product.c'),
}
