# SPDX-License-Identifier: GPL-2.0-only OR MIT
unit_tests += {
  'graph': files('test-graph.c'),
  'mlperf': files('test-mlperf.c'),
  'no-memory': files('test-no-memory.c'),
  'program': files('test-program.c'),
}
unit_link_args += {
  'no-memory': '-Wl,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=strdup',
}
