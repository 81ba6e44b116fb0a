# shellcheck shell=bash
# Completion for lathe. Commands and options come from its own help, so they are never out of date.
_lathe() {
    local word=${COMP_WORDS[COMP_CWORD]} program=${COMP_WORDS[0]} command=() words=
    if ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} =~ ^[a-z][a-z-]*$ ]]; then
        command=("${COMP_WORDS[1]}")
    fi
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --device) words="native opencl cuda emulator" ;;
    --strategy) words="auto exhaustive random annealing genetic" ;;
    --paper) words="a4 letter" ;;
    *)
        if [[ $word == -* ]]; then
            words=$("$program" "${command[@]}" --help 2>/dev/null | awk '/^  -/ { gsub(",", " ", $1); print $1 }')
        elif ((COMP_CWORD == 1)); then
            words=$("$program" --help | awk '/^$/ { listed = 0 } listed { print $1 } /^Subcommands:/ { listed = 1 }')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _lathe lathe
