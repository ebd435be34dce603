"""Finds other NetworkPolicies that open an agent's pod. Policies add up, and a canary would miss these."""

from collections.abc import Mapping

from silq_operator.api.base import Json
from silq_operator.api.session import Session
from silq_operator.controller.kube import Namespace
from silq_operator.controller.specs import names


async def find(kube: Namespace, session: Session, *, has_agent: bool) -> str | None:
    labels = names.session_labels(session) | {names.ROLE: "agent"}
    for policy in await kube.select("NetworkPolicy", {names.SESSION_UID: None}):
        if opens(policy["spec"], labels):
            return f"the NetworkPolicy {policy['metadata']['name']} opens the agent's pod"
    own = names.child_name(session, "agent")
    if has_agent and await kube.get("NetworkPolicy", own) is None:
        return f"the NetworkPolicy {own} has been deleted"
    return None


def opens(spec: Json, labels: Mapping[str, str]) -> bool:
    """A policy without rules only denies, and rules count only in the directions that it lists."""
    allows = any(spec.get(direction.lower()) for direction in spec["policyTypes"])
    return allows and _selects(spec.get("podSelector", {}), labels)


def _selects(selector: Json, labels: Mapping[str, str]) -> bool:
    def holds(term: Json) -> bool:
        present, listed = term["key"] in labels, labels.get(term["key"]) in term.get("values", ())
        return {"In": listed, "NotIn": not listed, "Exists": present, "DoesNotExist": not present}[
            term["operator"]
        ]

    exact = selector.get("matchLabels", {}).items() <= labels.items()
    return exact and all(map(holds, selector.get("matchExpressions", ())))
