import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogniz_hooks.parsing.prose import own_words, split_sentences


@pytest.mark.parametrize(
    ("line", "sentences"),
    [
        ("It fails. Why? Fix it!", ["It fails.", "Why?", "Fix it!"]),
        ("Use a cache, e.g. Redis. Keep v1.2 as it is.", ["Use a cache, e.g. Redis.", "Keep v1.2 as it is."]),
        ("1. Round once. Then add tax.", ["1. Round once.", "Then add tax."]),
        ("先四舍五入。再加税。", ["先四舍五入。", "再加税。"]),
        ("  ", []),
    ],
)
def test_sentences(line, sentences):
    assert split_sentences(line) == sentences


@pytest.mark.parametrize(
    "pasted",
    [
        'error: could not compile `app` (bin "app") due to 1 previous error',
        "error[E0425]: cannot find value `x` in this scope\n --> src/main.rs:2:5",
        "note: previous definition is here",
        "main.c:3:5: note: declared earlier in this very long and wordy file of ours",
        "ValueError: the date must be earlier than today",
        "npm ERR! the previous run left a lock behind",
        "2031-01-01 10:00:01 INFO resumed from the previous checkpoint",
        "```\nremember me\n\nand me\n```",
        "~~~python\nprevious = 1\n~~~",
        "```\na fence that is never closed",
        "> What did we decide earlier?",
        "    return previous + 1",
        '"Remember me"',
        "'Remember me'",
        "“Remember me”",
        "`previous`",
        "https://example.com/earlier/page",
        "<selection>\nWhat did we decide?\n</selection>",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_what_was_pasted_is_not_the_writers(pasted, line_end):
    assert own_words(f"Please fix this.\n{pasted}".replace("\n", line_end)) == "Please fix this."


@pytest.mark.parametrize(
    "text",
    [
        "Don't round twice, it's the user's money.",
        "Two things:\n\n- keep the cache\n- drop the queue",
        "Note: we decided against Redis last week.",
        "I get an error when the cart is empty",
        "<div> should be a section",
        "我们之前是怎么处理超时的？",
    ],
)
def test_prose_is_kept_whole(text):
    assert own_words(text) == text


def test_an_error_pasted_into_a_sentence_is_cut_off():
    assert own_words("Why do I get TypeError: previous is undefined") == "Why do I get"


@settings(deadline=None, derandomize=True)
@given(st.text(st.characters()))
def test_no_text_is_invented(text):
    assert set(own_words(text)) <= set(text) | set(" \n")
