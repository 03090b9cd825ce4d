# shellcheck shell=bash
# Completion for nvcc-trace in bash, from `nvcc-trace help --completions bash`.

_nvcc_trace_at() {
    case $1 in
# @CASES@
    esac
}

# Usage: _nvcc_trace_offer PLACE START
_nvcc_trace_offer() {
    local word
    while IFS=$'\t' read -r word _; do
        case $word in
        :file) _nvcc_trace_names -f "$2" ;;
        :program) _nvcc_trace_names -c "$2" ;;
        :*) ;;
        "$2"*) COMPREPLY+=("$word") ;;
        esac
    done <<<"$(_nvcc_trace_at "$1")"
}

_nvcc_trace_names() {
    compopt -o filenames
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen "$1" -- "$2")
}

# Completes the command line that starts at word $1, with the help of bash-completion if it is there.
_nvcc_trace_pass_on() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)); then
        _nvcc_trace_names -c "$2"
    else
        _nvcc_trace_names -f "$2"
    fi
}

_nvcc_trace() {
    local command=${COMP_WORDS[1]} start=$2 previous=$3 dashes=$((COMP_CWORD - 1))
    COMPREPLY=()
    # bash makes three words of --option=value.
    [ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    while ((dashes > 1)) && [ "${COMP_WORDS[dashes]}" != -- ]; do dashes=$((dashes - 1)); done

    if ((COMP_CWORD == 1)); then
        _nvcc_trace_offer nvcc-trace "$start"
        ((${#COMPREPLY[@]})) || _nvcc_trace_pass_on 1 "$start"
    elif [[ $command == -* ]]; then
        _nvcc_trace_names -f "$start"
    elif [ -z "$(_nvcc_trace_at "$command -")" ]; then
        _nvcc_trace_pass_on 1 "$start"
    elif ((dashes > 1)) && [ "$(_nvcc_trace_at "$command")" = :program ]; then
        _nvcc_trace_pass_on $((dashes + 1)) "$start"
    elif [[ $previous == --* && $(_nvcc_trace_at "$command $previous") ]]; then
        _nvcc_trace_offer "$command $previous" "$start"
    elif [[ $start == -* ]]; then
        _nvcc_trace_offer "$command -" "$start"
    else
        _nvcc_trace_offer "$command" "$start"
    fi
}

complete -F _nvcc_trace nvcc-trace
