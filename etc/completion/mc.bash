# bash completion for the mc tools. Options come from the tool's own --help; anything else is a file.
_mc_complete() {
	local word=${COMP_WORDS[COMP_CWORD]}
	if [[ $word == -* ]]; then
		mapfile -t COMPREPLY < <(compgen -W "$("$1" --help | grep -oE '(^| )--?[[:alpha:]][[:alnum:]_-]*')" -- "$word" | sort -u)
	fi
}
complete -o default -F _mc_complete mc-lower mc-as mc-ar mc-ld mc-readelf mc-run
