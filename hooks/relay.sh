#!/bin/sh
# The one child of a plugin, which passes each of its events to client.sh.
#
#     sh relay.sh PYTHON [OPTION]...
#
# It reads a line with a script's name and a line with the event, and ends each reply with a zero byte.
# The plugin sends nothing more until then, so `head` cannot read too far.
hooks=${0%/*}
python=$1
shift
while read -r script; do
    case $script in
    session-start | search-memories | auto-save) ;;
    *) exit 1 ;; # The rest of an event that was not read to its end.
    esac
    head -n 1 | sh "$hooks/client.sh" "$python" -I -X utf8 "$hooks/$script.py" "$@"
    printf '\0'
done
