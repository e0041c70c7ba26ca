# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Each instruction set's file names its own target, and is empty on other architectures.
kws_sources += files(
  'choose.c', 'copy.c', 'layer.c', 'logarithm.c', 'scaling.c', 'tune.c',
  'avx2.c', 'avx512.c', 'avx512-vnni.c', 'neon.c', 'neon-dot.c', 'plain.c', 'scalar.c',
  'baseline-product.c',
  'float/armv7.c', 'float/avx2.c', 'float/avx512.c', 'float/generic.c', 'float/pack.c',
)
