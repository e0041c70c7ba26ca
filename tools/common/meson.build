# SPDX-License-Identifier: GPL-2.0-only OR MIT
sndfile = dependency('sndfile')
tool_base = declare_dependency(
  include_directories: include_directories('..'),
  dependencies: [libkws, jansson, sndfile, dependency('threads')],
)
tool_common = declare_dependency(
  link_with: static_library('tool',
    'command.c', 'markup.c', 'output.c', 'wav-file.c',
    'recording/decode.c', 'recording/ending.c', 'recording/ffmpeg.c',
    'recording/headerless.c', 'recording/input.c', 'recording/recording.c', 'recording/wav.c',
    c_args: vector_args,
    dependencies: tool_base,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: tool_base,
)
