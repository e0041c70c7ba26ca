# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files(
  'arena.c',
  'builder.c',
  'operator.c',
  'operators/integer.c',
  'operators/layout.c',
  'operators/pool.c',
  'operators/quantised.c',
  'operators/reduce.c',
  'operators/softmax.c',
  'operators/unary.c',
  'operators/weighted.c',
  'shape.c',
)
