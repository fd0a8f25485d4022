from support.inside import opened, workspace_of

from cogniz_hooks.capture import off_record
from cogniz_hooks.model.event import Event, Prompted


def test_no_summary_is_kept_of_a_session_that_a_pause_touched(project):
    session = project.session()
    project.cli("pause")
    session.prompt("Value Initech")
    project.cli("resume")
    session.prompt("Add a cart total")
    session.event("PostCompact", compact_summary="<summary>We valued Initech, and added a total.</summary>")
    assert b"Initech" not in project.machine.stored_bytes()


def test_where_hooks_get_no_turn_ids_a_pause_covers_the_sessions_whole_transcript(project):
    def prompted(session):
        return Event(
            Prompted("Value Initech"), "claude", session, 0, str(project.root), turn="from-transcript"
        )

    project.cli("pause")
    project.session("paused").event("UserPromptSubmit", prompt="Value Initech")
    with workspace_of(project):
        assert off_record.covers(prompted("paused"))
        assert not off_record.covers(prompted("other"))


def test_lines_of_every_pause_stay_out_even_as_items_of_a_list(project):
    with opened(project) as (workspace, store):
        for line in ("Initech is for sale", "Globex is the buyer"):
            off_record.keep_lines_out(store, off_record.line_digests(f"# Deals\n{line}\n"))
        text = "# Deals\n- Initech is for sale\n> Globex is the buyer\nTotals are in cents"
        assert off_record.without_paused_lines(workspace, text) == "# Deals\nTotals are in cents"
