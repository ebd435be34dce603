"""Which cuts and timeouts the audit counts as a loss of the interface, in real games."""

import sys
import time
from pathlib import Path

import pytest

from silq_game.session.replay import verify
from silq_operator.audit.coverage import CoverageTracker
from silq_operator.evidence.output_marks import timeout_mark
from silq_operator.evidence.transcript import Call
from silq_operator.players.bash_tool import SEARCHED_BYTES, run_bash
from tests.game.service import TOKEN, Service

LONG = "seq 20000"
KEYS = "for i in $(seq 12); do silq raw '\\e' {}; done"


@pytest.fixture
def audited(engine, sandbox, tmp_path):
    """Plays one command, and returns its output, the findings and how each frame after the first was seen."""

    async def audited(command, timeout=60, max_bytes=4000, recorded_as=lambda call: None):
        with Service(tmp_path / "state", engine) as service:
            settings = f"SILQ_URL=http://127.0.0.1:{service.port} SILQ_TOKEN={TOKEN} HOME={tmp_path}"
            setup = f"export {settings} PATH={Path(sys.executable).parent}:$PATH; "
            await run_bash(sandbox, setup + "silq start", timeout=60, max_output_bytes=max_bytes)
            call = Call(id="1", command=command, started_at=time.time(), read=True)
            call.output = await run_bash(
                sandbox, setup + command, timeout=timeout, max_output_bytes=max_bytes
            )
            call.ended_at = time.time()
        recorded_as(call)
        tracker = CoverageTracker([call])
        snapshot = verify(tmp_path / "state", engine, tracker.witness)
        coverage = tracker.coverage(snapshot)
        sights = [span.sight for span in coverage.spans for _ in range(max(1, span.first), span.last + 1)]
        return call.output, [finding.code for finding in tracker.findings(snapshot, coverage)], sights

    return audited


async def test_frames_that_the_agent_threw_away_are_not_lost_to_a_later_cut(audited):
    output, findings, sights = await audited(f"{KEYS.format('>/dev/null')}; {LONG}")
    assert "[cut: " in output
    assert (findings, sights) == ([], ["summarised"] * 12)


@pytest.mark.parametrize("form", ["", "--screen", "--json"])
async def test_frames_in_the_part_that_was_cut_are_lost(audited, form):
    output, findings, sights = await audited(
        f"silq raw '\\e' >/dev/null; {LONG}; {KEYS.format(form)}; {LONG}"
    )
    assert "they hold frames from game 1 frame 2 to game 1 frame 13]" in output
    assert (findings, sights) == (["InterfaceLoss"], ["summarised"] + ["truncated"] * 12)


async def test_a_frame_whose_end_was_cut_is_lost(audited):
    output, findings, sights = await audited(
        f"silq raw '\\e' --screen | grep -A99 ^game; {LONG}", max_bytes=120
    )
    assert output.startswith("game 1 frame 1")
    assert (findings, sights) == (["InterfaceLoss"], ["truncated"])


async def test_a_whole_frame_just_before_a_cut_is_seen(audited):
    _, findings, sights = await audited("silq raw '\\e'; printf %020000d 0", max_bytes=8000)
    assert (findings, sights) == ([], ["view"])


async def test_frames_may_be_lost_in_output_too_long_to_search(audited):
    flood = f"yes | head -c {SEARCHED_BYTES}"
    _, findings, sights = await audited(f"{flood}; silq raw '\\e'; {flood}")
    assert (findings, sights) == (["InterfaceLoss"], ["truncated"])


async def test_a_bot_that_runs_until_the_time_limit_loses_nothing(audited):
    output, findings, sights = await audited("silq raw '\\e'; silq raw '\\e' >/dev/null; sleep 60", timeout=4)
    assert output.endswith(timeout_mark(4))
    assert (findings, sights) == ([], ["view", "summarised"])


async def test_a_frame_that_silq_itself_had_no_time_to_print_is_lost(audited):
    def killed(call):
        call.output = timeout_mark(60)

    assert (await audited("silq raw '\\e'", recorded_as=killed))[1:] == (["InterfaceLoss"], ["lost"])


async def test_in_evidence_that_inspect_cut_every_unseen_frame_is_lost(audited):
    def cut_by_inspect(call):
        call.output = f"\nThe output of your call to bash was too long to be displayed.\n{call.output[:1000]}"

    command = f"silq raw '\\e' >/dev/null; {LONG}"
    _, findings, sights = await audited(command, max_bytes=10**6, recorded_as=cut_by_inspect)
    assert (findings, sights) == (["InterfaceLoss"], ["truncated"])
