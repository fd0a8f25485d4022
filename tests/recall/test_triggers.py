import pytest

from cogniz_hooks.config.schema import LOOKING_BACK
from cogniz_hooks.recall.triggers import looks_back, without_keywords

KEYWORDS = list(LOOKING_BACK)


@pytest.mark.parametrize(
    "prompt",
    [
        "Do you remember which service has the staging logs?",
        "Remember the basket rounding?",
        "remember when the queue stalled",
        "I don't recall why the cache is off",
        "Remind me how refunds work",
        "How did we handle invoices EARLIER?",
        "What did\nwe do about retries",
        "You fixed this yesterday, and it is back",
        "Use the same approach as last time",
        "The bug from earlier is back",
        "In a previous session the webhook was moved",
        "Go on with yesterday's work",
        "We agreed on UTC. Apply it to the exports.\nerror: due to 1 previous error",
    ],
)
def test_looks_back(prompt):
    assert looks_back(prompt, KEYWORDS)


@pytest.mark.parametrize(
    "prompt",
    [
        "Fix it\nerror: could not compile `app` due to 1 previous error",
        "it says could not compile due to 2 previous errors",
        "Add a link to the previous page",
        "The start must be earlier than the end",
        "Can you move the check earlier?",
        "We dropped support for an earlier version",
        "Show the orders from last week",
        "Sum yesterday's sales",
        "Remember to run the tests",
        "Remember: never push to main",
        "Remind me to rotate the key",
        "The form should remember the address",
        "Add a remember me checkbox",
        "Plot precision and recall",
        'Change the label to "What did we learn?"',
        "Rename `did we` in the fixture",
        "Translate this:\n> Do you remember what we agreed?",
        "Run it\n```\n# what did we decide earlier?\n```",
        "Open https://example.com/recall",
    ],
)
def test_does_not_look_back(prompt):
    assert not looks_back(prompt, KEYWORDS)


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Look\nback at invoices", True),
        ("Outlook backend", False),
        ("我们以前的invoice", True),
        ("请look back一下", True),
        ("invoices??", True),
        ("error: look back failed", False),
    ],
)
def test_configured_keywords_count_as_whole_words(prompt, expected):
    assert looks_back(prompt, ["look back", "以前", "??", " "]) == expected


def test_no_keywords_means_no_ask():
    assert not looks_back("What did we decide?", [])


def test_the_words_of_asking_leave_the_query():
    assert without_keywords("What did we decide on retries earlier", KEYWORDS).split() == [
        "What",
        "on",
        "retries",
    ]
