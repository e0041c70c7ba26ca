# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files(
  'cpu.c', 'gate.c', 'head.c', 'quiet.c', 'schedule.c', 'streaming.c', 'windowed.c',
)
