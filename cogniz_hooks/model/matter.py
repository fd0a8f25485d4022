"""Tell whether two rules are about the same thing."""

import re


def say_the_same(first: str, second: str) -> bool:
    return _words(first) == _words(second)


def are_on_one_matter(first: str, second: str) -> bool:
    return say_the_same(first, second)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
