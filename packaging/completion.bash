# Completion for bash. It asks the program itself for its commands, options, examples and benchmarks.
_flumen() {
    local program=$1 word=$2 command=${COMP_WORDS[1]} choices=
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -n '/^SUBCOMMANDS/I,$s/^  \([a-z]\+\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help | grep -oE -- '--[a-z]+(-[a-z]+)*' | sort -u)
    elif [[ $command == new ]]; then
        choices=$("$program" new | cut -d' ' -f1)
    elif [[ $command == keys ]]; then
        choices=$("$program" new | cut -d/ -f1 | sort -u)
    elif [[ $command == bench ]]; then
        choices=$("$program" bench --list | cut -d' ' -f1)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _flumen flumen
