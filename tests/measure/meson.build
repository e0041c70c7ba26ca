# SPDX-License-Identifier: GPL-2.0-only OR MIT
executable('find-end', 'find-end.c',
           '../../tools/kwsctl/bus/endpoint.c', '../../tools/kwsctl/bus/voice.c',
           dependencies: tool_common)
