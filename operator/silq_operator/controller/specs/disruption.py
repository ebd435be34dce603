"""Keeps drains and autoscalers away from a session until it has finished."""

from silq_operator.api.base import Json
from silq_operator.api.session import Session
from silq_operator.controller.specs import names

PART = "pods"
ANNOTATIONS = {
    "cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
    "karpenter.sh/do-not-disrupt": "true",
}


def budget(session: Session) -> Json:
    """`maxUnavailable: 0` would need an owner that has a scale."""
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": names.session_child(session, PART),
        "spec": {
            "minAvailable": len(names.PLAY_ROLES),
            "selector": {"matchLabels": {names.SESSION_UID: session.metadata.uid}},
        },
    }
