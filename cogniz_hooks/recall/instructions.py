"""What an agent reads by itself in CLAUDE.md, AGENTS.md and their like, so that no rule repeats it."""

import os
import re
from collections.abc import Iterable
from functools import cached_property

from cogniz_hooks.model.matter import Gist, gist_of

_BYTES_READ = 32_000  # Codex reads no further.
_MOST_FILES = 20
_NO_INSTRUCTION = r"(?s)<!--.*?-->|```.*?```|~~.*?~~"
_ITEM_START = r"\n\s*(?:\n|[-*+>#]+\s|\d+[.)]\s)"
_SENTENCE_END = r"[.!](?:\s|$)"


class Instructions:
    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._paths = list(paths)

    def give(self, rule_text: str) -> bool:
        """Whether they have each sentence of the rule, and whole: a longer one may say otherwise."""
        sentences = [each for each in re.split(_SENTENCE_END, rule_text) if each.strip()]
        return gist_of(rule_text) in self._gists or {*map(gist_of, sentences or [rule_text])} <= self._gists

    @cached_property
    def _gists(self) -> set[Gist]:
        gists: set[Gist] = set()
        for text in self._texts():
            for item in [*re.split(_ITEM_START, f"\n{text}"), *text.split("\n")]:
                without_remark = re.sub(r"\([^()]*\)\W*$|^\W*\*\*[^*]*(?::\*\*|\*\*:)", "", item)
                gists.update(map(gist_of, [item, without_remark, *re.split(_SENTENCE_END, without_remark)]))
        return gists

    def _texts(self) -> list[str]:
        """Also of the files that one includes by `@path`, which AGENTS.md cannot do."""
        paths, texts = [path for path in self._paths if os.path.isfile(path)], []
        for path in paths:
            try:
                with open(path, "rb") as file:
                    text = file.read(_BYTES_READ).decode("utf-8-sig", "replace").replace("\r\n", "\n")
            except OSError:
                continue
            texts.append(re.sub(_NO_INSTRUCTION, "\n\n", text))
            if os.path.basename(path).startswith("AGENTS"):
                continue
            for name in re.findall(r"(?<!\S)@(\S+\.md)\b", texts[-1]):
                included = os.path.normpath(os.path.join(os.path.dirname(path), os.path.expanduser(name)))
                if included not in paths and len(paths) < _MOST_FILES and os.path.isfile(included):
                    paths.append(included)
        return texts
