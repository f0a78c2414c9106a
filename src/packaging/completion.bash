# shellcheck shell=bash
# Bash completion for ppaml-trace. Commands, options and events come from the program itself.

# Offers the lines of stdin that start with $1, each after the prefix $2. Unlike compgen -W, it
# expands nothing.
_ppaml_trace_offer() {
    local word
    while read -r word; do
        if [[ $word == "$1"* ]]; then
            COMPREPLY+=("${2-}$word")
        fi
    done
}

_ppaml_trace_events() {
    "$1" events --format csv 2>/dev/null | sed -n 's/,true,.*//p'
}

# The values of option $2, one a line. Fails if the option has no fixed ones.
_ppaml_trace_values() {
    case $2 in
    --by) printf '%s\n' phase path depth size thread process ;;
    --format) printf '%s\n' table csv json ;;
    --to) printf '%s\n' csv perfetto folded ;;
    --sort) printf '%s\n' inclusive exclusive calls overhead min p50 p99 max name ;;
    --metric) echo time && _ppaml_trace_events "$1" ;;
    -e | --events) printf '%s\n' auto none && _ppaml_trace_events "$1" ;;
    --phase | --repeat | --fail-above) ;;
    *) return 1 ;;
    esac
}

_ppaml_trace() {
    local program=${1/#\~\//$HOME/} current=$2 option=$3 command=${COMP_WORDS[1]} values
    COMPREPLY=()
    # Bash splits --option=value into three words.
    if [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        # The rest is the recorded command.
        compopt -o default 2>/dev/null
        if [[ $option == -- ]]; then
            _ppaml_trace_offer "$current" < <(compgen -c -- "$current")
        fi
    elif ((COMP_CWORD == 1)); then
        _ppaml_trace_offer "$current" < <(
            "$program" --help | sed -n 's/^  \([a-z]\{1,\}\) .*/\1/p'
            printf '%s\n' --help --version
        )
    elif values=$(_ppaml_trace_values "$program" "$option"); then
        # In a list of events, the last one.
        local last=${current##*,}
        [[ -z $values ]] || _ppaml_trace_offer "$last" "${current%"$last"}" <<<"$values"
    elif [[ $current == -* ]]; then
        _ppaml_trace_offer "$current" < <(
            "$program" "$command" --help 2>/dev/null |
                sed -n 's/^ \{2,6\}\(-[a-z], \)\{0,1\}\(--[a-z-]*\).*/\2/p; $a--help' | sort -u
        )
    elif [[ $command == events ]]; then
        _ppaml_trace_offer "$current" < <(_ppaml_trace_events "$program")
    else
        compopt -o default 2>/dev/null
    fi
}

complete -F _ppaml_trace ppaml-trace
