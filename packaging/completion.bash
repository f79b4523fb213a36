#!/usr/bin/env bash
# Completion for ptxopt's programs. Options and pass names come from the programs themselves.

_ptxopt_values() {
    case $2 in
    --passes | --disable) "${1%ptxopt*}ptxopt" --list-passes 2>/dev/null | cut -d' ' -f1 ;;
    --assume) echo global-pointers no-index-wrap frame-objects one-definition ;;
    --remarks) echo text json ;;
    --divergent-index) echo param global ;;
    --fail-on) echo local-copy ;;
    esac
}

# An option that must have a value keeps its `=`.
_ptxopt_options() {
    "$1" --help 2>/dev/null | grep -E '^ *-' | grep -oE '(^| )--?[A-Za-z][A-Za-z0-9_-]*=?' |
        tr -d ' ' | sort -u
}

# After ptxopt-cc's own options comes a compiler, and the rest of the line is the compiler's.
_ptxopt_names_compiler() {
    local word
    for word in "$@"; do
        [[ $word == -* ]] || return 0
    done
    return 1
}

_ptxopt() {
    local program=$1 line=${COMP_LINE:0:COMP_POINT} earlier
    # Not COMP_WORDS, which is also split at `=`.
    local word=${line##*[[:space:]]}
    read -ra earlier <<<"${line%"$word"}"
    COMPREPLY=()

    if [[ $program == *ptxopt-cc ]] && _ptxopt_names_compiler "${earlier[@]:1}"; then
        return
    elif [[ $word == --*=* ]]; then
        local value=${word#*=} listed=
        [[ $value == *,* ]] && listed=${value%,*},
        [[ $COMP_WORDBREAKS == *=* ]] || listed=${word%%=*}=$listed
        mapfile -t COMPREPLY < <(compgen -P "$listed" \
            -W "$(_ptxopt_values "$program" "${word%%=*}")" -- "${value##*,}")
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(_ptxopt_options "$program")" -- "$word")
        [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
    elif [[ $program == *ptxopt-cc ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
    fi
    return 0
}

complete -o default -F _ptxopt ptxopt ptxopt-cc ptxopt-check ptxopt-ptxas
