"""How often the deciding rule of a past conversation reaches the agent, through the real prompt hook."""

import argparse
import json
import time
from pathlib import Path

from harness import CONVERSATIONS, read_json_lines, scratch_machine

from cogniz_hooks.model import turn
from cogniz_hooks.recall.render import PROMPT_BUDGET
from cogniz_hooks.system.text import digest

ROW = "{:>16}{:>8}{:>18}{:>20}{:>11}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, default=sorted(CONVERSATIONS.glob("*.json")))
    parser.add_argument("--among", type=Path, help="a JSON Lines file of further memories, as decoys")
    parser.add_argument("--show", action="store_true", help="print what was injected for each miss")
    options = parser.parse_args()
    titles = ("rule delivered", "named", "later rule first", "unrelated injected", "mean size")
    print(" " * 16 + ROW.format(*titles))
    for path in options.sets:
        with scratch_machine() as machine:
            data, project = json.loads(path.read_text(encoding="utf-8")), machine.project()
            decoys = read_json_lines(options.among) if options.among else []
            project.load(*(each | {"kind": "commit"} for each in decoys), *turns_of(data["conversations"]))
            print(f"{path.stem:16}{measure(project, data, show=options.show)}")


def id_prefix(conversation_id):
    """How the ids of a conversation's turns begin, so that a headline can be traced to it."""
    return "f" + digest(conversation_id)[:5]


def turns_of(conversations):
    for conversation in sorted(conversations, key=lambda each: -each["days_ago"]):
        for number, said in enumerate(conversation["turns"]):
            parts = [turn.Part(turn.ASKED, said["user"])]
            for edit in said.get("edits", []):
                lines = [
                    f"{sign} {line}"
                    for sign, side in (("-", "old"), ("+", "new"))
                    for line in edit[side].splitlines()
                ]
                parts.append(turn.Part(turn.CHANGED, "\n".join([edit["path"], *lines])))
            parts.append(turn.Part(turn.ANSWERED, said["assistant"]))
            yield {
                "id": f"{id_prefix(conversation['id'])}{number:02}{'0' * 16}",
                "kind": "turn",
                "text": turn.render(parts),
                "files": turn.changed_files(parts),
                "session": conversation["id"],
                "created_at": int(time.time()) - conversation["days_ago"] * 86400 - 3600 + number * 120,
            }


def measure(project, data, *, show):
    delivered, named, later_first, sizes = [], [], [], []
    for question in data["questions"]:
        context = project.session().prompt(question["prompt"]).context
        assert len(context) <= PROMPT_BUDGET
        rule, outdated = (first_position(context, question.get(key, [])) for key in ("rule", "outdated"))
        delivered.append(rule < len(context))
        named.append(f"[{id_prefix(question['conversation'])}" in context)
        sizes.append(len(context))
        if question.get("outdated"):
            later_first.append(rule < outdated)
        if show and not (delivered[-1] and rule < outdated):
            print(f"\n{question}\n{context}\n")
    unrelated = [bool(project.session().prompt(prompt).context) for prompt in data["unrelated"]]
    shares = (f"{sum(each)}/{len(each)}" for each in (delivered, named, later_first, unrelated))
    return ROW.format(*shares, sum(sizes) // len(sizes))


def first_position(context, phrases):
    return min((context.find(phrase) for phrase in phrases if phrase in context), default=len(context))


if __name__ == "__main__":
    main()
