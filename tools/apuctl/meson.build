# SPDX-License-Identifier: GPL-2.0-only OR MIT
apuctl_sources = files(
  'device.c',
  'health.c',
  'info.c',
  'listen.c',
  'main.c',
  'options.c',
  'run.c',
  'stress.c',
)
