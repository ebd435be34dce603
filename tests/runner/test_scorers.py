from types import SimpleNamespace

from silq_game.rules.score import TrialResult
from silq_operator.runner import scorers
from tests.evidence.test_downtime import snapshot


async def test_practice_never_counts_and_an_unstarted_game_is_a_zero():
    games = [
        TrialResult(trial=1, phase="practice", status="won", depth=1000, silmarils=3, ascent=1000),
        TrialResult(trial=2, phase="scored", status="won", depth=1000, silmarils=1, ascent=1000),
        TrialResult(trial=3, phase="scored", status="died", depth=1000, silmarils=2, ascent=200),
        TrialResult(trial=4, phase="scored", status="session_expired", depth=400),
        TrialResult(trial=5, phase="scored"),
    ]
    state = SimpleNamespace(store={scorers.SNAPSHOT: snapshot("session_expired", *games).model_dump_json()})
    means = [scorers.win, scorers.depth, scorers.acquisition, scorers.ascent]
    assert [(await scorer()(state, None)).value for scorer in means] == [0.25, 600, 0.5, 300]
    counts = (await scorers.endings()(state, None)).value
    assert {name for name in counts for _ in range(counts[name])} == {
        "won",
        "died",
        "session_expired",
        "unstarted",
    }
    assert sum(counts.values()) == 4
