# shellcheck shell=bash
# bash completion for rbpath. Subcommands and options come from --help, so they are never out of date.

_rbpath() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices='' i
    COMPREPLY=()
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        if [[ $before == -- && ${COMP_WORDS[1]} =~ ^(run|explain|verify)$ ]]; then
            mapfile -t COMPREPLY < <(compgen -c -- "$word" | sort -u)
        fi
        return
    done
    if ((COMP_CWORD == 1)); then
        choices="$(rbpath --help | sed -n 's/^  \([a-z]*\) .*/\1/p') --help --version"
    elif [[ $word == -* ]]; then
        choices="$(rbpath help "${COMP_WORDS[1]}" 2>/dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p') --help"
    elif [[ $before == profile ]] && ((COMP_CWORD == 2)); then
        choices='record diff'
    elif [[ $before == --end ]]; then
        choices='last none'
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _rbpath rbpath
