import sys

from support.machine import wait_for

from cogniz_hooks.system import process
from cogniz_hooks.system.lock import Lock


def shell(script, **options):
    return process.run(["sh", "-c", script], **options)


def test_a_command_gives_its_status_and_both_streams():
    assert shell("cat; echo oops >&2; exit 3", stdin="héllo") == process.Result(3, "héllo", "oops\n")


def test_a_program_that_cannot_start_is_a_result(tmp_path):
    (tmp_path / "plain").write_text("")
    for program in ("missing", "plain"):
        assert process.run([str(tmp_path / program)]).status == process.NOT_FOUND


def test_endless_output_is_cut():
    assert shell("yes", max_bytes=4) == process.Result(0, "y\ny\n", "", is_cut=True)


def test_no_full_pipe_holds_up_a_command():
    flood = "x" * 1_000_000
    assert shell("head -c 1000000 /dev/zero >&2; cat", stdin=flood).output == flood
    assert shell("true", stdin=flood).status == 0


def test_the_allowance_is_for_all_commands_together(tmp_path):
    with process.time_allowance(0.1):
        assert shell("sleep 600").status == process.TIMED_OUT
        assert shell(f"touch {tmp_path}/ran").status == process.TIMED_OUT
    assert not (tmp_path / "ran").exists()
    assert shell("true").status == 0


def test_a_late_commands_children_end_with_it(tmp_path):
    holds_lock = f"from cogniz_hooks.system.lock import Lock\nwith Lock('{tmp_path}/lock', 1): input()"
    with process.time_allowance(1):
        result = shell(f'sleep 600 | {sys.executable} -c "{holds_lock}" & wait')
    assert result.status == process.TIMED_OUT

    def is_free():
        with Lock(f"{tmp_path}/lock", 0) as acquired:
            return acquired

    assert wait_for(is_free)
