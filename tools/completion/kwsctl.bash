# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Bash completion for kwsd and its tools. Commands and options are read from the program's
# own --help, so only the options' values are listed here. What is left completes as a file.

# _kws_offer CURRENT WORD...
_kws_offer() {
	local word
	for word in "${@:2}"; do
		[[ $word != "$1"* ]] || COMPREPLY+=("$word")
	done
}

# The keywords of the running kwsd, quoted for the shell.
_kws_list_keywords() {
	local keyword
	"$path" status 2>/dev/null | sed -n 's/^Keywords: *\(.*[0-9]\)$/\1, /p' |
		sed 's/ [01]\.[0-9][0-9], /\n/g' | while IFS= read -r keyword; do
		[[ -z $keyword ]] || printf '%q\n' "$keyword"
	done
}

# _kws_offer_values PROGRAM OPTION CURRENT
_kws_offer_values() {
	local values=()
	case $1:$2 in
	*:--config | *:--custom-model-dir | *:--phrases | *:--sentences | *:--clips | *:--picture | *:--save) return ;;
	*:--confirmer)
		_kws_offer "$3" none
		return
		;;
	*:--model | *:--verifier)
		values=(commands wake-words)
		[[ $1:$2 != kwsd:--verifier ]] || values+=(none)
		_kws_offer "$3" "${values[@]}"
		return
		;;
	kwsd:--backend) values=(auto apu apu-listen cpu) ;;
	kwsctl:--backend) values=(auto apu cpu) ;;
	kwsd:--device) mapfile -t values < <(arecord -L 2>/dev/null | grep -v '^ ') ;;
	apuctl:--device) mapfile -t values < <(compgen -G '/dev/apu[0-9]*') ;;
	apuctl:--bits) values=(16 24) ;;
	apuctl:--rate) values=(16000 48000 96000) ;;
	kwsctl:--after) mapfile -t values < <(_kws_list_keywords) ;;
	*:--language) values=(en de es fr it nl pt) ;;
	kwsctl:--event) values=(last) ;;
	*:--bus) values=(system user) ;;
	kwsctl:--format) values=(S16_LE S24_3LE S24_LE S32_LE FLOAT_LE U8) ;;
	*:--frontend) values=(mfcc logmel micro) ;;
	esac
	compopt +o default 2>/dev/null
	_kws_offer "$3" "${values[@]}"
}

_kws_complete() {
	local cur prev words cword split command=() names help i
	_init_completion -s -n : || return
	local path=${words[0]} program=${words[0]##*/}
	__expand_tilde_by_ref path
	# It has no commands either, and the same values for the same options.
	[[ $program != kwsd-wyoming ]] || program=kwsd

	for ((i = 2; i < cword; i++)); do
		if [[ ${words[1]} == on && ${words[i]} == -- ]]; then
			_command_offset $((i + 1))
			return
		fi
	done

	[[ $program == kwsd || $cword == 1 ]] || command=("${words[1]}")
	help=$("$path" "${command[@]}" --help 2>/dev/null) || return

	if [[ $split == true || $help == *$'\n'"  $prev "[[A-Z]* && $prev == --* ]]; then
		_kws_offer_values "$program" "$prev" "$cur"
		__ltrim_colon_completions "$cur"
	elif [[ $cur == -* || $program == kwsd ]]; then
		mapfile -t names < <(grep -oE '^  (-., )?--[a-z-]+' <<<"$help" | grep -oE -- '--.*')
		[[ $program == kwsd ]] || names+=(--help)
		[[ $program == kwsd || $cword != 1 ]] || names+=(--version)
		_kws_offer "$cur" "${names[@]}"
	elif ((cword == 1)); then
		mapfile -t names < <(sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p' <<<"$help")
		_kws_offer "$cur" "${names[@]}"
	elif [[ $cword == 2 && $prev == model ]]; then
		_kws_offer "$cur" info check convert
	elif [[ $program:${words[1]} =~ ^kwsctl:(wait|on|monitor|threshold)$ ]]; then
		compopt +o default 2>/dev/null
		mapfile -t names < <(_kws_list_keywords)
		_kws_offer "$cur" "${names[@]}"
	fi
}

complete -o default -F _kws_complete kwsd kwsctl apuctl kwsd-confirmer kwsd-wyoming
