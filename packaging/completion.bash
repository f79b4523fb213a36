#!/usr/bin/env bash
# Completion for ptxopt's programs. The build adds _ptxopt_words from their tables of options: it
# prints the options of 'PROGRAM', or the values of 'PROGRAM OPTION'.

# The --help of ptxopt-ptxas is that of the real ptxas, whose options it takes too.
_ptxopt_options() {
    _ptxopt_words "${1##*/}"
    if [[ $1 == *ptxopt-ptxas ]]; then
        "$1" --help 2>/dev/null | grep -E '^ *-' | grep -oE '(^| )--?[A-Za-z][A-Za-z0-9_-]*=?'
    fi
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
            -W "$(_ptxopt_words "${program##*/} ${word%%=*}")" -- "${value##*,}")
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(_ptxopt_options "$program")" -- "$word")
        [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
    elif [[ $program == *ptxopt-cc ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
    fi
    return 0
}
