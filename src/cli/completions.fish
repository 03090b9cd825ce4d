# Completion for nvcc-trace in fish, from `nvcc-trace help --completions fish`.

function __nvcc_trace_at
    switch $argv[1]
# @CASES@
        case '*'
            return 1
    end
end

# Usage: __nvcc_trace_offer PLACE START
function __nvcc_trace_offer
    for line in (__nvcc_trace_at $argv[1])
        switch $line
            case :file
                __fish_complete_path $argv[2]
            case :program
                __nvcc_trace_pass_on
            case ':*'
            case '*'
                printf '%s\n' $line
        end
    end
end

# Completes the command line that starts with the given words.
function __nvcc_trace_pass_on
    set -l words (string escape -- $argv) (commandline -ct)
    complete -C "$words"
end

function __nvcc_trace
    set -l words (commandline -opc)[2..-1]
    set -l start (commandline -ct)
    set -l command "$words[1]"
    if not set -q words[1]
        __nvcc_trace_at nvcc-trace | string match -- "$start*"; or __nvcc_trace_pass_on
    else if string match -q -- '-*' $command
        __fish_complete_path $start
    else if not __nvcc_trace_at "$command -" >/dev/null
        __nvcc_trace_pass_on $words
    else if contains -- -- $words; and contains :program (__nvcc_trace_at $command)
        while set -l dashes (contains -i -- -- $words)
            set -e words[1..$dashes]
        end
        __nvcc_trace_pass_on $words
    else if string match -q -- '--*' $words[-1]; and __nvcc_trace_at "$command $words[-1]" >/dev/null
        __nvcc_trace_offer "$command $words[-1]" $start
    else if set -l parts (string match -r -- '^(--[^=]+)=(.*)' $start)
        printf '%s\n' $parts[2]=(__nvcc_trace_offer "$command $parts[2]" $parts[3])
    else if string match -q -- '-*' $start
        __nvcc_trace_offer "$command -"
    else
        __nvcc_trace_offer $command $start
    end
end

complete -c nvcc-trace -f -a '(__nvcc_trace)'
