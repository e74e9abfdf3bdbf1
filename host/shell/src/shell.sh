# shellcheck shell=bash
# The persistent shell, the same on this machine and in a sandbox. It has to work in bash 3.2.
#
# Start it as: bash -c 'source "$1/shell.sh"; eval "$__agent_loop"' bash FOLDER
# For each number N on stdin it runs the text of FOLDER/N.sh with its output in the named pipe
# FOLDER/N.out, and prints the exit status. FOLDER/state lets the next shell carry on after this
# one has exited or was killed.

exec 98<&0 99>&1 </dev/null >/dev/null 2>&1
__agent_folder=$1
shift

__agent_save() {
    local IFS=$'\n' __agent_name __agent_names=()
    for __agent_name in $(builtin compgen -v); do
        case $__agent_name in
        __agent_* | _ | BASH | BASH_* | BASHOPTS | BASHPID | COMP_WORDBREAKS | DIRSTACK) ;;
        EPOCH*TIME | EPOCHSECONDS | EUID | FUNCNAME | GROUPS | HISTCMD | IFS | LINENO) ;;
        PIPESTATUS | PPID | PWD | RANDOM | SECONDS | SHELLOPTS | SRANDOM | UID) ;;
        *) __agent_names+=("$__agent_name") ;;
        esac
    done
    # Emptied on its own, since ext4 flushes a file that is emptied and filled in one go.
    builtin : >|"$__agent_folder/state"
    {
        builtin printf 'cd -- %q\n' "$PWD"
        builtin umask -p
        builtin shopt -p
        # In braces, so that a file that was cut short unsets nothing.
        # shellcheck disable=SC2016
        builtin echo '{ unset $(compgen -e -X PWD)'
        builtin declare -p "${__agent_names[@]}"
        builtin echo '}'
        builtin declare -f
        builtin alias -p
    } >>"$__agent_folder/state"
}

# Options such as `set -e` are meant for the script that sets them, not for the next one.
__agent_after() {
    builtin set +euxv +o pipefail
    __agent_save
}

__agent_next() {
    if ! IFS= builtin read -r __agent_call <&98; then
        # `agent` is gone, and the saved variables should not stay on the disk.
        builtin trap '' TERM
        command -p rm -rf "$__agent_folder"
        builtin exit
    fi
    IFS= builtin read -r -d '' __agent_command <"$__agent_folder/$__agent_call.sh"
    # After `set -a`, a long command would not fit in the environment of any program.
    builtin export -n __agent_command
    builtin trap '__agent_after >/dev/null 2>&1' EXIT
}

export TERM=dumb PAGER=cat
shopt -s expand_aliases
if [ -s "$__agent_folder/state" ]; then
    # shellcheck disable=SC1091
    source "$__agent_folder/state"
fi

# One line outside any function, so that `declare` is global and errors count lines from 1.
# The inner loop catches a stray `break` or `continue`. A trap that stayed would fire in a later
# command, with that one's variables. Nobody waits for the saving.
# shellcheck disable=SC2016,SC2034
__agent_loop='while __agent_next; do __agent_status=0; for __agent_once in 1; do \eval "$__agent_command" >|"$__agent_folder/$__agent_call.out" 2>&1 98<&- 99>&-; __agent_status=$?; done; \builtin trap - EXIT ERR DEBUG RETURN HUP INT QUIT TERM; \builtin echo "$__agent_status" >&99; __agent_after; done'
