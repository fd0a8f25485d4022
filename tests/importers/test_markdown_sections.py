"""How Markdown is split, and which decision records stand."""

import pytest

from cogniz_hooks.importers.markdown.sections import sections_of_file

PARTS = "## Context\nSessions must last.\n\n## Decision\nKeep them in Redis.\n"


def texts(markdown):
    return [section.text for section in sections_of_file(markdown, "notes.md")]


@pytest.mark.parametrize(
    "markdown, expected",
    [
        ("Intro\n# One ##\na  \n## Empty\n## C#\nb", ["Intro", "One\na", "C#\nb"]),
        ("# A\n````\n```\n# code\n```\n````\n", ["A\n````\n```\n# code\n```\n````"]),
        ("# A\n<!--\n# old\n-->\n", ["A\n<!--\n# old\n-->"]),
        ("<role>\n# A\nb\n", ["<role>", "A\nb"]),
        ("# A\n- step\n\n  # comment\n", ["A\n- step\n\n  # comment"]),
        ("Text\nCache\n---\nRedis\n", ["Text", "Cache\nRedis"]),
        ("# A\nA sentence.\n---\nMore\n", ["A\nA sentence.\n---\nMore"]),
        ("---\ntitle: x\n---\n# A\nb\u2028c\n# D\ne", ["A\nb\u2028c", "D\ne"]),
        ("---\n# A\nb\n\n---\n# C\nd", ["---", "A\nb\n\n---", "C\nd"]),
    ],
)
def test_sections_follow_the_headings_that_a_reader_sees(markdown, expected):
    assert texts(markdown) == expected


@pytest.mark.parametrize(
    "opening, status",
    [
        ("---\nstatus: superseded by ADR-0002\n---\n# Redis\n", "Superseded"),
        ('---\nstatus: "Rejected"\n---\n# Redis\n', "Rejected"),
        ("---\nstatus: accepted\nsuperseded_by: [7]\n---\n# Redis\n", "Superseded"),
        ("---\nstatus: accepted\nsuperseded_by:\ndate: 2025\n---\n# Redis\n", ""),
        ('+++\nstatus = "draft"\n+++\n# Redis\n', "Proposed"),
        ("# 1. Redis\nDate: 2025-01-01\n## Status\n\nProposed\n", "Proposed"),
        ("# Redis\n## Status\nAccepted\n\nSuperseded by [2. Postgres](0002.md)\n", "Superseded"),
        ("# Redis\n## Status\nAccepted\n\nSupersedes [0. Files](0000.md)\n", ""),
        ("# Redis\n## Status\nAccepted, partly superseded by ADR 9\n", ""),
        ("# Redis\n## Status\n~~Accepted~~ **Deprecated** since May\n", "Deprecated"),
        ("# Redis\n## Status\n- 2025-01-01: proposed\n- 2025-02-01: accepted\n", ""),
        ("# Redis\n## Status\n- [x] Accepted\n- [ ] Rejected\n", ""),
        ("# Redis\n## Status\nAccepted <!-- proposed, rejected -->\n", ""),
        ("# Redis\n## Status\nAccepted. Rejected alternatives are below.\n", ""),
        ("# Redis\n## Status\nSuperseded by\nADR 2\n", "Superseded"),
        ("# Redis\n## Status: Rejected\n", "Rejected"),
        ("# Redis\n* Status: deprecated\n* Deciders: all\n", "Deprecated"),
        ("# Redis\n**Status:** ❌ Rejected (too costly)\n", "Rejected"),
        ("# Redis\n**Date:** 2025-01-01 | **Status:** Rejected\n", "Rejected"),
        ("# Redis\n| | |\n|-|-|\n| **Status** | Under review |\n", "Proposed"),
        ("# Redis\n| Date | Status |\n|-|-|\n| 2025 | Rejected |\n", "Rejected"),
        ("# Redis\n> **Superseded by** [ADR 2](0002.md)\n", "Superseded"),
        ("# [DEPRECATED] Redis\n", "Deprecated"),
        ("# Redis\n```\nstatus: rejected\n```\n", ""),
        ("# Rejected payments are retried\n", ""),
        ("# Redis\n", ""),
    ],
)
def test_a_records_status_is_read_in_each_style(opening, status):
    (record,) = sections_of_file(opening + PARTS, "0001.md")
    assert (record.kind, record.status) == ("decision", status)


def test_a_rejected_option_does_not_reject_its_record():
    (record,) = sections_of_file(f"# Redis\n{PARTS}## Options\n### Files\nStatus: rejected\n", "0001.md")
    assert record.status == ""


def test_each_record_of_a_log_has_its_own_status():
    parts = PARTS.replace("## ", "### ")
    log = (
        f"# Decisions\n## Redis\n### Status\nRejected\n{parts}## Postgres\n{parts}"
        "## Queue\nStatus: proposed\n\nSQS.\n### Limits\nTen.\n## Money\nCents.\n"
    )
    found = {section.title: section.status for section in sections_of_file(log, "log.md")}
    assert found == {
        "Redis": "Rejected",
        "Postgres": "",
        "Queue": "Proposed",
        "Limits": "Proposed",
        "Money": "",
    }


@pytest.mark.parametrize(
    "section",
    [
        "## Refunds\nA refund starts with\nstatus: pending\nuntil it is paid.\n",
        "## Orders (draft)\nStatus: accepted\n",
        "## Deprecated: the v1 API\nNever call it.\n",
    ],
)
def test_words_about_something_else_are_no_status(section):
    assert [each.status for each in sections_of_file(section, "decisions.md")] == [""]
