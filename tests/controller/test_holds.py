"""What the operator checks again before each launch, from the resources as they are then."""

from silq_operator.api.readiness import Readiness
from silq_operator.controller.context import Context
from silq_operator.controller.experiments import with_verified_proofs
from silq_operator.study import from_resources, gate, spending
from silq_operator.study.launch_policy import arm_holds
from tests.controller.examples import SETTINGS, audited, planned, review, state_of
from tests.study.examples import ENVIRONMENT, A, B


def held(experiment, *sessions, readiness=None):
    context = Context(None, SETTINGS, {})
    for store, resources in ((context.experiments, [experiment]), (context.sessions, sessions)):
        for each in resources:
            body = each.wire()
            store.remember(body | {"metadata": body["metadata"] | {"resourceVersion": "1"}})
    spec = experiment.spec.model_copy(update={"readiness": readiness})
    checked = with_verified_proofs(context, experiment.model_copy(update={"spec": spec}))
    return arm_holds(state_of(checked, *sessions))


def test_a_proof_stops_counting_when_its_session_is_rejected_or_gone():
    research, source = planned(mode="Research", review="Required", arms=[A]), audited()
    proofs = list(from_resources.proofs_of(source, ENVIRONMENT, ENVIRONMENT))
    record = Readiness(plan_sha256=research.status.plan_sha256, proofs=proofs)

    def lacks_development(*sessions):
        return "no admitted session of" in held(research, *sessions, readiness=record)["a"].message

    rejected = audited("Admitted", "Reviewed", review("Reject", "BoundaryFlag"))
    assert [lacks_development(*each) for each in ([source], [rejected], [])] == [False, True, True]


def test_an_open_gate_holds_its_arm_again_when_what_it_counted_changes():
    gated, source = planned(arms=[A, B | {"after": {"arm": "a", "maxWinRate": 1}}]), audited()
    record = gate.decide(state_of(gated, source)).readiness
    assert held(gated, source, readiness=record) == {}

    rejected = audited("Admitted", "Reviewed", review("Reject", "BoundaryFlag"))
    assert held(gated, rejected, readiness=record)["b"].reason == "AwaitingGate"
    assert held(gated, audited(wins=0), readiness=record)["b"].reason == "GateStale"


def test_deleting_the_spender_does_not_lift_a_pause():
    spent = spending.shown(None, spending.UNKNOWN.model_copy(update={"at_least_usd": 9.0}), 0)
    paused = planned(pricing={"input": 1, "output": 1}, pauseAtUSD=5, spend=spent, launches={"x-a-1": "s-1"})
    assert held(paused)["a"].reason == "SpendPaused"
