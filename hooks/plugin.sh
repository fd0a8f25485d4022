#!/bin/sh
# Run a hook or the MCP server for the Claude Code plugin. Its first start prepares the environment.
root=${0%/hooks/plugin.sh}
data=${CLAUDE_PLUGIN_DATA:?}
python=$data/venv/bin/python
[ -x "$python" ] || python=$data/venv/Scripts/python.exe

# An upgrade brings a new folder, or new pins.
if [ -f "$data/ready" ] && IFS= read -r prepared <"$data/ready" && [ "$prepared" = "$root" ] &&
    [ -x "$python" ] && [ ! "$root/constraints.txt" -nt "$data/ready" ]; then
    [ "$1" = mcp ] && exec "$python" -I -X utf8 -m cogniz_hooks mcp --agent claude
    set -- "$python" -I -X utf8 "$root/$1" --agent claude
    . "$root/hooks/client.sh"
fi

[ "$1" = mcp ] && exec python3 -I "$root/hooks/plugin_stand_in.py"
cat >/dev/null
[ "$1" = hooks/session-start.py ] || exit 0
python3 -B "$root/hooks/plugin_setup.py" "$data" "$root" ||
    echo '{"systemMessage": "cogniz-hooks cannot be set up: it needs python3, version 3.10 or newer."}'
