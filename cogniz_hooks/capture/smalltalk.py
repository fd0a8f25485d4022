"""Tell a turn that says nothing from one that is worth keeping."""

from cogniz_hooks.model import turn

_PLEASANTRIES = """
    a again ahead all alright and any anything anytime appreciate are ask awesome be bye can cheers continue
    cool course do does done else excellent feel fine for free glad go good goodbye got great happy have
    hello help helped hey hi how i i'm if is it it's just k know let lgtm like ll look looks lot luck m me
    more morning much my need next nice no nope not now np of oh ok okay on out perfect please pleasure
    problem proceed questions re reach really right s so something sounds sure thank thanks that that's
    the there there's thx time to today ty u understood very want welcome well what will with work worked
    works worries would y yeah yep yes you you're your
"""
# An answer to "thanks" may add a word or two of its own and still say nothing.
_STRAY_WORDS_IN_AN_ANSWER = 2


def is_smalltalk(parts: list[turn.Part]) -> bool:
    allowance = {turn.ASKED: 0, turn.ANSWER: _STRAY_WORDS_IN_AN_ANSWER}
    return all(part.label in allowance and _says_at_most(part.text, allowance[part.label]) for part in parts)


def _says_at_most(text: str, limit: int) -> bool:
    if len(text) > 200:
        return False
    words = "".join(letter if letter.isalnum() else " " for letter in text.lower()).split()
    pleasantries = set(_PLEASANTRIES.split())
    telling = [word for word in words if word not in pleasantries]
    # Numbers carry facts, and a script without spaces packs a sentence into one "word".
    return len(telling) <= limit and all(word.isalpha() and word.isascii() for word in telling)
