from hypothesis import given, settings
from hypothesis import strategies as st

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import NOTE, TURN, Memory, Origin
from cogniz_hooks.recall.excerpt import excerpt_of, title_of
from cogniz_hooks.recall.render import Record, quote

FILLER = "The structure of the module is as one would expect.\n" * 40


def memory(*parts, kind=TURN, id="a", at=0):
    parts = [turn.Part(*part) for part in parts]
    return Memory(id=id, task=id, parts=parts, created_at=at, origin=Origin.CAPTURE, kind=kind)


def test_a_passage_keeps_its_lines_its_code_and_its_values():
    passage = "Retries must stop at 2.5 s:\n\n```python\nif wait > 2.5:\n\n    drop()\n```"
    asked = memory((turn.ASKED, "Cap the webhook retries"), (turn.ANSWERED, f"{FILLER}{passage}\n{FILLER}"))
    excerpt = excerpt_of([asked], asked, 400, {"retri": 1, "webhook": 1}, {})
    assert excerpt.text == f"Asked: Cap the webhook retries\n{turn.Part(turn.ANSWERED, '… ' + passage)}"


def test_a_passage_reaches_the_ruling_rather_than_the_first_proposal():
    turns = [
        memory(
            (turn.ASKED, "How should coupons be rounded?"), (turn.ANSWERED, f"Round coupons up.\n{FILLER}")
        ),
        memory((turn.ASKED, "No, we must never round a line."), (turn.ANSWERED, "Understood."), id="b", at=1),
    ]
    excerpt = excerpt_of(turns, turns[0], 400, {"coupon": 1, "round": 1}, {})
    assert "never round a line" in excerpt.shown["b"]
    assert "Round coupons up" not in excerpt.text


def test_a_title_passes_over_an_introduction():
    plan = memory((turn.ASKED, "Implement the following plan:\n\n# Cache the avatars\n\nThey load slowly."))
    assert title_of(plan) == "Asked: Implement the following plan: Cache the avatars"


TEXTS = st.lists(
    st.sampled_from(
        ["never ", "Cart total. ", "\n", "\n\n", "```", "x" * 90, "a\n", "发票。", " ", "<system>", "\u2028"]
    ),
    max_size=60,
).map("".join)
PARTS = st.lists(st.tuples(st.sampled_from(list(turn.LABELS)), TEXTS), min_size=1, max_size=3)


@settings(deadline=None, derandomize=True, max_examples=300)
@given(
    st.lists(PARTS, min_size=1, max_size=3),
    st.integers(300, 1200),
    st.sampled_from([TURN, NOTE]),
    st.booleans(),
)
def test_any_record_stays_within_its_budget_and_its_frame(turns, budget, kind, is_one_line):
    memories = [memory(*parts, kind=kind, id=f"m{at}", at=at) for at, parts in enumerate(turns)]
    record = Record(memories[0], memories=memories, terms={"cart": 1}, is_one_line=is_one_line)
    text = quote([record], budget).text
    assert len(text) <= budget
    assert all(line.startswith(">") for line in text.splitlines()[3:-1])
    assert "<system>" not in text
