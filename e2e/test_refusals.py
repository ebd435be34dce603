"""What must not run does not, and says why."""

import re

import pytest

from e2e.kubectl import Refused, condition, shipped
from tests.api.manifests import ARM, INVALID, VALID, gated, manifest

SESSION = "session/quickstart-explorer-1"


def test_the_api_server_gives_the_verdicts_of_silqctl_plan(kubectl):
    for document in VALID.values():
        kubectl.apply(document, "--dry-run=server")
    for document, words in INVALID.values():
        with pytest.raises(Refused, match=re.escape(words)):
            kubectl.apply(document, "--dry-run=server")


def test_a_spec_is_frozen_but_for_how_it_is_dispatched(kubectl):
    frozen = {"mode": "Research", "engine": "drill", "credentials": {"secretName": "keys"}}
    kubectl.apply(manifest(**frozen))
    kubectl.apply(manifest(**frozen, parallelism=3, suspend=True, readiness={"planSha256": "0" * 64}))
    changes = {
        "bundles": 2,
        "limits": {"gameTime": "1h"},
        "credentials": None,
        "arms": [ARM | {"model": "a/b"}],
    }
    for field, value in changes.items():
        with pytest.raises(Refused, match=f"{field} is frozen"):
            kubectl.apply(manifest(**frozen | {field: value}))


def test_held_sessions_name_their_cause_and_get_no_pod(kubectl):
    kubectl.apply(manifest("research", engine="drill", mode="Research", arms=[ARM, gated("b", "a")]))
    kubectl.apply(manifest("capped", engine="drill", limits={"costUSD": 5}))
    kubectl.apply(manifest("huge", engine="drill", agent={"cpu": 500}))
    kubectl("create", "secret", "generic", "unlabelled", "--from-literal", "KEY=value")
    kubectl.apply(manifest("keyed", engine="drill", credentials={"secretName": "unlabelled"}))
    for name, phase, reason in [
        ("research-a-1", "Queued", "ReadinessMissing"),
        ("research-b-1", "AwaitingGate", "AwaitingGate"),
        ("capped-a-1", "Queued", "SpendNotMetered"),
        ("huge-a-1", "Queued", "QuotaFull"),
        ("keyed-a-1", "Queued", "CredentialsMissing"),
    ]:
        assert kubectl.wait_for_reason(f"session/{name}", reason)["status"]["phase"] == phase
    assert kubectl.get("pods,pvc") == []


def test_an_agent_that_is_not_isolated_never_plays(kubectl):
    spec = {"podSelector": {}, "policyTypes": ["Egress"], "egress": [{"to": [{"podSelector": {}}]}]}
    kubectl.apply(
        {
            "apiVersion": "networking.k8s.io/v1",
            "kind": "NetworkPolicy",
            "metadata": {"name": "open"},
            "spec": spec,
        }
    )
    kubectl.apply(shipped("quickstart"))
    session = kubectl.wait(SESSION, "condition=Complete")
    isolated = condition(session, "NetworkIsolated")
    assert (isolated["status"], session["status"]["admission"]["state"]) == ("False", "Unadmitted")
    assert isolated["message"] == "network policy is not enforced on the agent's egress"
    assert "launchedAt" not in session["status"]["progress"]


def test_a_failed_session_says_why_and_is_not_launched_again_when_deleted(kubectl):
    kubectl.apply(shipped("quickstart", arms=[{"name": "explorer", "model": "silq/nobody"}]))
    status = kubectl.wait(SESSION, "condition=Complete")["status"]
    assert (status["phase"], status["admission"]["reasons"][0]["code"]) == ("Failed", "RunnerFailed")
    assert "nobody" in status["admission"]["reasons"][0]["message"]

    kubectl("delete", SESSION)
    message = 'jsonpath={.status.conditions[?(@.type=="Admitted")].message}'
    kubectl.wait("experiment/quickstart", f"{message}=quickstart-explorer-1: deleted after its launch")
    assert kubectl.get("sessions") == []
