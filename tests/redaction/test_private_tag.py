import pytest

from cogniz_hooks.redaction import block_start, has_unclosed_block, redact

LOG = "app[12]: connect to <private> failed"


@pytest.mark.parametrize(
    "text",
    [
        f"{LOG}\nWhy does it fail?",
        "2025-03-02 10:11:12.345 Df nsurlsessiond: <private> at <private>\nWhy?",
        "Error Domain=NSCocoaErrorDomain Code=4 UserInfo={NSURL=<private>}\nWhy?",
        "On macOS the logs show <private> for dynamic strings; mark them public",
        "Document the `<private>` tag in the README",
    ],
)
def test_a_lone_tag_in_a_log_or_in_talk_hides_nothing(text):
    assert redact(text) == text
    assert not has_unclosed_block(text)
    assert block_start(text, len(text)) == len(text)


@pytest.mark.parametrize(
    "before", ["", "My address is ", "Notes from 10:11:12 ", "app[12]: sent\n", f"{LOG}\nIt is "]
)
@pytest.mark.parametrize("gap", ["", " ", "\n"])
def test_any_other_unclosed_tag_hides_the_rest(before, gap):
    text = f"{before}<private>{gap}12 Elm Street\nand more"
    assert redact(text) == f"{before}[private]"
    assert has_unclosed_block(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{LOG}\nWhy? <private>mine</private> Thanks", f"{LOG}\nWhy? [private] Thanks"),
        (f"<private>\n{LOG}\nmine\n</private> Why?", "[private] Why?"),
        (f"app[12]: user <private> dana\n{LOG}\n</private> Why?", "app[12]: user [private] Why?"),
        ("app[12]: user <private>dana\nWhy?", "app[12]: user [private]"),
    ],
)
def test_marked_text_in_and_around_a_log_stays_hidden(text, expected):
    assert redact(text) == expected


@pytest.mark.slow
def test_the_user_is_told_of_each_prompt_that_an_unclosed_tag_cut(project):
    session = project.session()
    for _ in range(2):
        assert "no </private> closes it" in session.prompt("Fix the invoice <private> for Dana Smith").notice
        session.stop()
    assert b"Dana Smith" not in project.machine.stored_bytes()


def test_a_request_after_a_macos_log_is_kept_without_a_notice(project):
    session = project.session()
    assert "private" not in session.prompt(f"{LOG}\nNever touch the keychain code.").notice
    session.stop()
    assert "keychain" in project.texts()[0]
