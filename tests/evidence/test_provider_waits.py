"""Whose time a failing model call takes. Each try lasts ten seconds."""

import pytest

from silq_operator.audit import provider_waits
from silq_operator.evidence import logbook

ONE = logbook.Tries(made=1, failed=0)


def lost(tries):
    """A try is `WHAT:OUTCOME`, of the `same` conversation, a `cut` one or a `control` request."""
    records = [logbook.Attempt(at=0, keys=0)]
    for number, each in enumerate(tries.split()):
        what, outcome = each.split(":")
        cut = logbook.Cut(kept=0, message={}) if what == "cut" else None
        records.append(logbook.ModelRequested(at=10 * number, cut=cut, control=what == "control"))
        if outcome != "ok":
            end = logbook.ModelFailed(failure=outcome, reason="RequestRefused", message="", tries=ONE)
        elif what == "control":
            end = logbook.ControlAnswered(tokens=None, tries=ONE)
        else:
            end = logbook.ModelReplied(message={}, stop_reason="stop", tokens=None, tries=ONE, seconds=1)
        records.append(end)
    return [(cause, start, min(end, 999)) for cause, start, end in provider_waits.collect(records)]


@pytest.mark.parametrize(
    ("tries", "spans"),
    [
        ("same:unavailable same:rate_limited same:ok", [("provider", 0, 20)]),
        ("same:rejected control:rejected same:rejected control:ok same:ok", [("provider", 0, 40)]),
        ("same:too_long cut:ok", []),
        ("same:too_long cut:unavailable cut:ok", [("provider", 10, 20)]),
        ("same:unavailable same:too_long cut:ok", [("provider", 0, 10)]),
        ("same:too_long control:too_long same:ok", [("provider", 0, 20)]),
        ("same:rejected control:ok same:rejected cut:ok", []),
        ("same:rejected control:ok same:rejected", []),
        ("same:rejected control:ok same:rejected cut:rate_limited cut:ok", [("refusal", 30, 40)]),
        (
            "same:rejected control:rejected same:rejected control:ok same:rejected cut:ok",
            [("provider", 0, 20)],
        ),
        ("same:unavailable control:ok same:unavailable cut:ok", [("refusal", 0, 30)]),
        ("same:unavailable control:ok same:unavailable", [("refusal", 0, 999)]),
        ("same:unavailable control:unavailable same:unavailable", [("provider", 0, 999)]),
        ("same:filtered same:unusable same:ok", [("refusal", 0, 20)]),
    ],
)
def test_what_cures_a_call_decides_whose_time_it_took(tries, spans):
    assert lost(tries) == spans
