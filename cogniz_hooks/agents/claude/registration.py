"""Put our hooks into Claude Code's settings, and take them out again."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from cogniz_hooks.agents.claude.folders import user_folder
from cogniz_hooks.config.paths import bundled
from cogniz_hooks.config.place import Place
from cogniz_hooks.config.sources import parse_json
from cogniz_hooks.errors import ConfigFault
from cogniz_hooks.system.files import write_atomically
from cogniz_hooks.system.git import checkout_at

# Marks a command as ours wherever the clone was, so that a moved one is replaced and not doubled.
_OUR_COMMAND = re.compile(r" -X utf8 .*hooks/(session-start|search-memories|auto-save)\.py.* --agent claude ")
_GONE = {"systemMessage": "cogniz-hooks cannot start, so nothing is remembered. Run its install.py again."}

Groups = dict[str, list[dict[str, Any]]]


def user_settings() -> Path:
    return user_folder() / "settings.json"


def project_settings(place: Place) -> Path:
    """Claude Code reads the main checkout's from subfolders and worktrees too."""
    root = place.main_root if checkout_at(place.main_root) else place.root
    return Path(root, ".claude", "settings.local.json")


def wanted_hooks() -> Groups:
    """hooks.json, with each script turned into an absolute command that cannot fail."""
    hooks: Groups = json.loads(Path(bundled("hooks.json")).read_bytes())["hooks"]
    for event, groups in hooks.items():
        for handler in (handler for group in groups for handler in group["hooks"]):
            python, script = (Path(path).as_posix() for path in (sys.executable, bundled(handler["command"])))
            command = shlex.join([python, "-I", "-X", "utf8", script, "--agent", "claude"])
            otherwise = f"echo {shlex.quote(json.dumps(_GONE))}" if event == "SessionStart" else "true"
            handler["command"] = f"{command} 2>/dev/null || {otherwise}"
    return hooks


def wanted_commands() -> dict[str, list[str]]:
    return _our_commands(wanted_hooks())


def registered_commands(path: Path) -> dict[str, list[str]]:
    return _our_commands(_hooks_in(parse_json(path), path))


def _our_commands(hooks: dict[str, Any]) -> dict[str, list[str]]:
    found = {
        event: [handler["command"] for group in groups for handler in _handlers(group) if _is_ours(handler)]
        for event, groups in hooks.items()
        if isinstance(groups, list)
    }
    return {event: commands for event, commands in found.items() if commands}


def switches_hooks_off(path: Path) -> bool:
    return parse_json(path).get("disableAllHooks") is True


def register(path: Path) -> bool:
    """False if the file already said the same."""
    return _rewrite(path, wanted_hooks())


def unregister(path: Path) -> bool:
    return _rewrite(path, {})


def _rewrite(path: Path, wanted: Groups) -> bool:
    settings = parse_json(path)
    hooks = _hooks_in(settings, path)
    updated = {}
    for event in {**hooks, **wanted}:
        groups, ours = hooks.get(event, []), wanted.get(event, [])
        if not isinstance(groups, list):
            if ours:
                raise ConfigFault(f"{path}: hooks.{event} must be a list")
            updated[event] = groups
            continue
        kept = [each for group in groups for each in ([group] if group in ours else _without_ours(group))]
        kept += [group for group in ours if group not in kept]
        if kept or not groups:
            updated[event] = kept
    if updated == hooks:
        return False
    settings["hooks"] = updated
    if not updated:
        del settings["hooks"]
    _save(path.resolve(), settings)
    return True


def _save(path: Path, settings: dict[str, Any]) -> None:
    if not settings:
        path.unlink()
        return
    old = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    indent = re.search(r"\n([ \t]+)", old)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    mode = path.stat().st_mode & 0o777 if path.exists() else 0o644
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(str(path), text.replace("\n", "\r\n") if "\r\n" in old else text, mode)


def _hooks_in(settings: dict[str, Any], path: Path) -> dict[str, Any]:
    hooks = settings.get("hooks") or {}
    if not isinstance(hooks, dict):
        raise ConfigFault(f"{path}: hooks must be an object")
    return hooks


def _handlers(group: Any) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_OUR_COMMAND.search(str(handler.get("command"))))


def _without_ours(group: Any) -> list[Any]:
    others = [handler for handler in _handlers(group) if not _is_ours(handler)]
    if len(others) == len(_handlers(group)):
        return [group]
    return [{**group, "hooks": others}] if others else []
