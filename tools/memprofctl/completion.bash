# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completes memprofctl's commands, options and values. It learns them all from
# --help, and needs nothing from the bash-completion package.

# _memprofctl_offer PREFIX WORD...
_memprofctl_offer() {
	local prefix=$1 word

	shift
	for word; do
		[[ $word != "$prefix"* ]] || COMPREPLY+=("$word")
	done
}

# _memprofctl_generate KIND PREFIX: what bash knows by itself, such as files.
_memprofctl_generate() {
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen -A "$1" -- "$2" | sort -u)
}

# _memprofctl_entries HEADING HELP: the first words of the list under that heading.
_memprofctl_entries() {
	sed -n "/^$1/,/^\$/s/^  \([a-z][a-z-]*\).*/\1/p" <<<"$2"
}

# _memprofctl_value FORM PREFIX HELP, where FORM is how --help shows the value.
_memprofctl_value() {
	local -a words=()

	case $1 in
	*\|*) IFS='|' read -ra words <<<"$1" ;;
	KEY) mapfile -t words < <(_memprofctl_entries 'KEY is' "$3") ;;
	FILE | DEST | DIR) _memprofctl_generate file "$2" ;;
	esac
	_memprofctl_offer "$2" "${words[@]}"
}

# _memprofctl_arguments PREFIX HELP: completes what follows the command's name.
_memprofctl_arguments() {
	local pattern='^  (-[[:alnum:]],|   ) (--[a-z0-9-]+)( ([^ ]+))?'
	local prefix=$1 help=$2 usage=${2%%$'\n'*} line word wanted='' ended='' i
	local -A forms=()
	local -a options=()

	while IFS= read -r line; do
		[[ $line =~ $pattern ]] || continue
		options+=("${BASH_REMATCH[2]}")
		forms[${BASH_REMATCH[2]}]=${BASH_REMATCH[4]}
		forms[${BASH_REMATCH[1]%,}]=${BASH_REMATCH[4]}
	done <<<"$help"

	# Bash makes words of their own of = and :, which join a value to what it follows.
	for ((i = 2; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		if [[ $word == [=:] ]]; then
			wanted=${wanted:-TEXT}
		elif [[ $wanted ]]; then
			wanted=
		elif [[ $word == -- ]]; then
			ended=yes
		elif [[ $word == -* && ! $ended ]]; then
			wanted=${forms[$word]-}
		elif [[ $usage == *COMMAND* ]]; then
			_memprofctl_generate file "$prefix"
			return
		fi
	done

	if [[ $wanted ]]; then
		_memprofctl_value "$wanted" "${prefix#=}" "$help"
	elif [[ ! $ended && ($prefix == -* || $usage == *'[OPTION...]') ]]; then
		_memprofctl_offer "$prefix" "${options[@]}"
	elif [[ $usage == *COMMAND* ]]; then
		_memprofctl_generate command "$prefix"
	else
		_memprofctl_generate file "$prefix"
	fi
}

_memprofctl() {
	local program=${COMP_WORDS[0]/#\~\//$HOME/} prefix=${COMP_WORDS[COMP_CWORD]} help
	local -a words

	COMPREPLY=()
	if [[ $COMP_CWORD == 1 || ($COMP_CWORD == 2 && ${COMP_WORDS[1]} == help) ]]; then
		help=$("$program" --help 2>/dev/null) || return
		mapfile -t words < <(_memprofctl_entries Commands: "$help")
		[[ $COMP_CWORD != 1 ]] || words+=(help --help --version)
		_memprofctl_offer "$prefix" "${words[@]}"
	else
		help=$("$program" help "${COMP_WORDS[1]}" 2>/dev/null) || return
		_memprofctl_arguments "$prefix" "$help"
	fi
}

complete -F _memprofctl memprofctl
