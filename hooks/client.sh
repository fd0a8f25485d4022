#!/bin/sh
# Hand a hook's event to the warm process, and otherwise run the hook itself.
#
#     sh client.sh PYTHON -I -X utf8 SCRIPT [OPTION]...
#
# cogniz_hooks/warm/ describes the folder, the lanes and the messages. The event and the environment go only
# through pipes: never into a file, and never into a program's arguments. `LC_ALL=C` only spares a program the time
# to load a locale.

# Sets `folder` and `leader`, if this installation has a warm process that sees the world as we do.
find_process() {
    home=${COGNIZ_HOME:-"~/.cogniz-hooks"}
    case $home in "~"/*) home=$HOME/${home#"~/"} ;; esac
    for folder in "$home"/warm/*; do
        [ -O "$folder/card" ] && { read -r leader && read -r bin && read -r hooks; } <"$folder/card" || continue
        [ "$bin" -ef "${1%/*}" ] && [ "$hooks" -ef "${5%/*}" ] || continue
        for kind in /ns/mnt /ns/pid /ns/net; do
            [ ! -e /proc/self$kind ] || [ /proc/self$kind -ef "/proc/$leader$kind" ] || return 1
        done
        return 0
    done
    return 1
}

# Sets `lane`. Where all are taken, it asks for one more next time.
take_lane() {
    set -C
    for lane in "$folder/lanes/$leader".*; do
        true >"$lane/taken" && return 0
    done
    true >"$folder/crowded"
    return 1
}

# Kills a process that neither answers nor gives signs of life. It is frozen, perhaps with a store locked.
watch() {
    exec >/dev/null 4>&- 5<&-
    trap 'kill $!; exit' TERM
    LC_ALL=C sleep 2 &
    while wait $! && rm "$lane/alive"; do
        sleep 1 &
    done
    [ -p "$lane/reply" ] || exit
    kill -s KILL -- "-$leader" || echo 1<>"$lane/reply"
}

# Linux has it in a file, whose name is quicker to give than `env` is to start.
print_environment() {
    if [ -r /proc/$$/environ ]; then
        printf '/proc/%s/environ\0' $$
    else
        env -0
    fi
}

# A pipe that we hold both ways can be opened one way without waiting for its other end.
open_lane() {
    command exec 3<>"$lane/request" 4>"$lane/request" 3<>"$lane/reply" 5<"$lane/reply" 3<&- &&
        [ -p "$lane/request" ]
}

# Sets `event`. Prints the reply, or fails.
exchange() {
    shift 4
    script=${1##*/}
    shift
    # This wakes the process, which gets ready while we read the event.
    { umask && printf '%s\0' "$PWD" "$script" "$@" "" && print_environment; } >&4
    watch &
    event=$(LC_ALL=C cat)
    # A larger event gets a process of its own, whose memory is given back when it ends.
    [ ${#event} -le 1000000 ] && printf '\0%s\0' "$event" >&4
    exec 4>&-
    IFS= read -r reply <&5 || reply=
    kill $!
    exec 5<&-
    case $reply in
    =*) printf %b "${reply#=}" ;;
    *) return 1 ;;
    esac
}

unset event reply # Had we inherited these names, their values would be exported.
{ find_process "$@" && take_lane && open_lane; } 2>/dev/null || exec "$@" 3<&- 4>&- 5<&-
trap '' PIPE
exchange "$@" 2>/dev/null || printf %s "$event" | "$@" --again
exit
