"""Find the keywords by which a prompt asks for memories."""

from __future__ import annotations

from cogniz_hooks.store.terms import is_unspaced

# "What did we decide about…" is about what follows. Before a trigger is found, these may be the subject.
_ASKING = (
    "decide",
    "decided",
    "discuss",
    "agree",
    "handle",
    "handled",
    "deal",
    "say",
    "said",
    "settle",
    "conclude",
)


def without_triggers(prompt: str, triggers: list[str]) -> tuple[str, bool]:
    """The prompt less its trigger keywords, which say nothing about its subject, and whether it had one."""
    # Lower case of the same length, so that positions carry over.
    lowered = prompt.replace("İ", "I").lower().replace("\n", " ").replace("\t", " ")
    had_one = False
    for trigger in sorted(triggers, key=len, reverse=True):
        trigger = " ".join(trigger.lower().split())
        start = lowered.find(trigger)
        while start >= 0:
            end = start + len(trigger)
            is_an_order = trigger == "remember" and lowered.startswith(" to ", end)
            if (
                not is_an_order
                and not _joins(lowered[start - 1 : start], trigger[0])
                and not _joins(trigger[-1], lowered[end:][:1])
            ):
                prompt = prompt[:start] + " " * len(trigger) + prompt[end:]
                had_one = True
            start = lowered.find(trigger, end)
    if had_one:
        prompt = " ".join(word for word in prompt.split(" ") if word.lower().strip("?.,") not in _ASKING)
    return prompt, had_one


def _joins(*pair: str) -> bool:
    return all((letter.isalnum() or letter == "_") and not is_unspaced(letter) for letter in pair)
