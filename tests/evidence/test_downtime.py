import pytest
from hypothesis import given
from hypothesis import strategies as st

from silq_game.rules.config import EngineIdentity, SessionConfig
from silq_game.rules.score import Outage, Snapshot, TrialResult
from silq_operator.audit import downtime
from silq_operator.audit.downtime import Downtime
from silq_operator.evidence import logbook


def snapshot(ending, *trials, outages=()):
    """Of a session from 1000 to 2000, whose games may take 400 s."""
    return Snapshot(
        config=SessionConfig(practice=0, scored=1, keys_per_game=9, game_seconds=400, session_seconds=1000),
        engine=EngineIdentity(kind="drill", fingerprint=""),
        seed_commitment="",
        lease="lease",
        launched_at=1000,
        deadline=2000,
        ending=ending,
        ended_at=2000,
        trials=trials,
        outages=outages,
        journal_head="",
    )


def tries(failed):
    return logbook.Tries(made=failed + 1, failed=failed, request=None)


def replied(at, seconds, failed=0):
    return logbook.ModelReplied(
        at=at, message={}, stop_reason="stop", tokens=None, tries=tries(failed), seconds=seconds
    )


def collect(*records, outages=(), seen_from_outside=()):
    session = snapshot("session_expired", outages=outages)
    spans = downtime.collect(session, [logbook.Attempt(at=1000, keys=0), *records], seen_from_outside)
    return [(span.cause, span.start, span.end) for span in spans]


def test_thinking_is_not_downtime_but_backoff_is():
    first = [logbook.ModelRequested(at=1000), replied(1300, seconds=299)]
    second = [logbook.ModelRequested(at=1400), replied(1500, seconds=10, failed=2)]
    assert collect(*first, *second) == [("provider", 1400, 1490)]


@pytest.mark.parametrize(("asked", "failed", "stalled"), [(1900, 0, None), (1500, 0, 1700), (1900, 1, 1900)])
def test_a_call_open_at_the_deadline_has_stalled_once_it_fails_or_outlasts_all_others(asked, failed, stalled):
    earlier = [logbook.ModelRequested(at=1000), replied(1200, seconds=200)]
    last = [logbook.ModelRequested(at=asked), logbook.Unanswered(at=2001, tries=tries(failed))]
    assert collect(*earlier, *last) == ([("provider", stalled, 2000)] if stalled else [])


def test_a_dead_runner_is_down_from_its_last_record_and_only_while_the_clock_ran():
    assert collect(logbook.ModelRequested(at=1900), logbook.Attempt(at=5000, keys=1)) == [
        ("runner", 1900, 2000)
    ]


def test_the_game_is_down_if_its_journal_or_the_runner_says_so():
    spans = collect(logbook.GameOutage(since=1500, at=1600), outages=(Outage(start=1100, end=1200),))
    assert spans == [("game", 1100, 1200), ("game", 1500, 1600)]


def test_a_shell_outage_is_the_agents_own_unless_seen_from_outside():
    outage = logbook.ShellOutage(since=1100, at=1900)
    assert collect(outage) == []
    assert collect(outage, seen_from_outside=[Outage(start=1100, end=1200)]) == [
        ("agent_pod", 1100, 1200),
        ("agent_pod", 1100, 1900),
    ]
    assert collect(outage, seen_from_outside=[Outage(start=1950, end=1960)]) == [("agent_pod", 1950, 1960)]


@pytest.mark.parametrize(
    ("ending", "phase", "status", "down", "found"),
    [
        ("completed", "scored", "out_of_time", (1100, 1120), []),
        ("completed", "scored", "out_of_time", (1100, 1121), [("DowntimeExceeded", True)]),
        ("completed", "scored", "out_of_time", (1500, 1900), []),
        ("completed", "practice", "out_of_time", (1100, 1121), [("PracticeCutShort", False)]),
        ("completed", "scored", "died", (1100, 1400), []),
        ("completed", "scored", "out_of_keys", (1100, 1400), []),
        ("session_expired", "scored", "died", (1600, 1650), []),
        ("session_expired", "scored", "died", (1600, 1651), [("DowntimeExceeded", True)]),
    ],
)
def test_downtime_above_its_share_voids_only_a_result_whose_time_ran_out(ending, phase, status, down, found):
    game = TrialResult(trial=1, phase=phase, status=status, started_at=1100, ended_at=1500)
    spans = [Downtime(cause="game", start=down[0], end=down[1])]
    assert [(each.code, each.fatal) for each in downtime.judge(snapshot(ending, game), spans, 0.05)] == found


span = st.tuples(st.integers(0, 50), st.integers(0, 50)).map(sorted)


@given(st.lists(span), span)
def test_overlapping_spans_count_once(spans, window):
    down = {second for start, end in spans for second in range(start, end)} & set(range(*window))
    ordered = [Downtime(cause="game", start=start, end=end) for start, end in sorted(spans)]
    assert downtime.seconds(ordered, *window) == len(down)
