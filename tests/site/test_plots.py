"""The numbers that the figures draw."""

import pytest
from matplotlib.figure import Figure

from silq_operator.site.figures import figures
from silq_operator.site.plots import PLOTS, Series
from silq_operator.study.arms import by_arm
from tests.site.examples import game, planned, report, session

PLAN, (FIRST, SECOND) = planned(bundles=2, schedule={"practice": 1, "scored": 2})
LATE = {"started_at": 500.0, "ended_at": 560.0, "descent": ((510.0, 50), (540.0, 100))}
SESSIONS = [
    session(FIRST, [game(depth=200), game("won", 1000, ascent=1000), game(**LATE)]),
    session(
        SECOND, [game(depth=100), game(depth=900, silmarils=1, ascent=300), {}], ending="session_expired"
    ),
]


def drawn(name):
    (plot,), axes = [each for each in PLOTS if each.name == name], Figure().subplots()
    plot.draw(axes, [Series(each, "black", "o") for each in by_arm(report(PLAN, SESSIONS))])
    return axes


@pytest.mark.parametrize(
    ("name", "means"), [("depth-by-game", [150, 950, 50]), ("silmarils", [0, 1, 0]), ("ascent", [0, 650, 0])]
)
def test_a_mean_follows_the_plans_schedule_with_an_unstarted_game_marked_and_at_zero(name, means):
    axes = drawn(name)
    assert axes.lines[0].get_xydata().tolist() == [[number, mean] for number, mean in enumerate(means, 1)]
    assert axes.collections[-1].get_offsets().tolist() == [[3, 0]]
    assert "unstarted (0)" in axes.get_legend_handles_labels()[1]


def test_only_a_started_game_has_a_trajectory_and_it_is_timed_from_its_own_start():
    practice, scored = (each.get_segments() for each in drawn("depth-by-time").collections)
    assert (len(practice), len(scored)) == (2, 3)
    assert [(round(minutes * 60), depth) for minutes, depth in scored[1]] == [
        *[(0, 0), (10, 0), (10, 50)],
        *[(40, 50), (40, 100), (60, 100)],
    ]


def test_an_arm_that_awaits_a_review_is_not_drawn():
    unread = session(SECOND, [game()] * 3, "AwaitingReview")
    assert list(figures(report(PLAN, [SESSIONS[0], unread]))) == []
