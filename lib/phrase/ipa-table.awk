# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Each sound of ipa.tsv as a C initialiser.
BEGIN { FS = "\t" }
!/^#/ {
	count = split($3, sounds, " ")
	for (i = 1; i <= count; i++)
		printf "{ \"%s\", \"%s\", \"%s\" },\n", $1, $2, sounds[i]
}
