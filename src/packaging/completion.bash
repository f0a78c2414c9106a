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
    --by) printf '%s\n' phase path depth size thread process rank host ;;
    --across) printf '%s\n' max mean sum ;;
    --over) printf '%s\n' ranks threads ;;
    --stat)
        if [[ ${COMP_WORDS[1]} == scaling ]]; then
            printf '%s\n' median mean max
        else
            printf '%s\n' total p50 p99
        fi
        ;;
    --keep) printf '%s\n' all summary ;;
    --format) printf '%s\n' table csv json ;;
    --to) printf '%s\n' csv perfetto folded ;;
    --sort)
        printf '%s\n' inclusive exclusive calls overhead min p50 p99 max name first imbalance
        _ppaml_trace_events "$1"
        ;;
    --metric) echo time && _ppaml_trace_events "$1" ;;
    -e | --events) printf '%s\n' auto none && _ppaml_trace_events "$1" ;;
    --phase | --repeat | --tag | --fail-above | --top | --slowest | --window) ;;
    *) return 1 ;;
    esac
}

# The index of the first word of record's command, if the cursor has reached it.
_ppaml_trace_recorded() {
    local i
    [[ ${COMP_WORDS[1]} == record ]] || return 1
    for ((i = 2; i <= COMP_CWORD; i++)); do
        # Bash also splits a value at = and :, as in cycles:u.
        case ${COMP_WORDS[i - 1]} in
        --) ;;
        -o | --output | -e | --events | --keep | --tag | --repeat | [=:]) continue ;;
        *) [[ ${COMP_WORDS[i]} != [-=:]* ]] || continue ;;
        esac
        echo "$i" && return
    done
    return 1
}

_ppaml_trace() {
    local program=${1/#\~\//$HOME/} current=$2 option=$3 command=${COMP_WORDS[1]} values first
    COMPREPLY=()
    # Bash splits --option=value into three words.
    if [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if first=$(_ppaml_trace_recorded); then
        # Paths are left to bash, which puts a slash after a folder.
        compopt -o default 2>/dev/null
        if ((first == COMP_CWORD)) && [[ $current != */* ]]; then
            _ppaml_trace_offer "$current" < <(compgen -c -- "$current")
        fi
    elif ((COMP_CWORD == 1)) || [[ $command == help ]]; then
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
