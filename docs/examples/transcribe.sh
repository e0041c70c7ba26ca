#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Print the words that are said after PHRASE. It needs pocketsphinx and pocketsphinx-en-us.
# Usage: transcribe.sh PHRASE
kwsctl record --after "${1:?Usage: transcribe.sh PHRASE}" - |
	pocketsphinx_continuous -infile /dev/stdin -logfn /dev/null
