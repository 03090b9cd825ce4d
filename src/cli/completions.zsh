#compdef nvcc-trace
# Completion for nvcc-trace in zsh, from `nvcc-trace help --completions zsh`.

_nvcc_trace_at() {
    case $1 in
# @CASES@
    esac
}

_nvcc_trace_offer() {
    local line result=1
    local -a described
    for line in ${(f)"$(_nvcc_trace_at $1)"}; do
        case $line in
        :file) _files && result=0 ;;
        :program) _command_names -e && result=0 ;;
        :*) ;;
        *) described+=("${line/$'\t'/:}") ;;
        esac
    done
    _describe $1 described || return result
}

# Completes the command line that starts at word $1.
_nvcc_trace_pass_on() {
    shift $(($1 - 1)) words
    ((CURRENT -= $1 - 1))
    _normal
}

_nvcc-trace() {
    local command=$words[2] previous=$words[CURRENT-1] dashes=${${words[1,CURRENT-1]}[(I)--]}
    if ((CURRENT == 2)); then
        _nvcc_trace_offer nvcc-trace || _nvcc_trace_pass_on 2
    elif [[ $command == -* ]]; then
        _files
    elif [[ -z $(_nvcc_trace_at "$command -") ]]; then
        _nvcc_trace_pass_on 2
    elif ((dashes)) && [[ $(_nvcc_trace_at $command) == :program ]]; then
        _nvcc_trace_pass_on $((dashes + 1))
    elif [[ $previous == --* && -n $(_nvcc_trace_at "$command $previous") ]]; then
        _nvcc_trace_offer "$command $previous"
    elif compset -P 1 '--*='; then
        _nvcc_trace_offer "$command ${IPREFIX%=}"
    elif [[ $PREFIX == -* ]]; then
        _nvcc_trace_offer "$command -"
    else
        _nvcc_trace_offer $command
    fi
}

# From the function path, this file is the first call. Later ones go straight to the function.
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _nvcc-trace "$@"
else
    compdef _nvcc-trace nvcc-trace
fi
