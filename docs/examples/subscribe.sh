#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Print each keyword that kwsd hears. Arguments name the only keywords to react to.
kwsctl monitor "$@" | while read -r _time _unit heard; do
	confidence=${heard##* }
	keyword=$(echo "$heard" | sed 's/ *[^ ]*$//')
	echo "$keyword $confidence"
done
