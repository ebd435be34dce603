"""A namespace's quota, and the reservation of whole sessions within it.

The API server admits pods one by one, so a quota alone could fill with half-started sessions that
wait for each other. Dispatch therefore counts for itself, and the ResourceQuota is a backstop.
"""

from collections.abc import Iterable, Sequence

from silq_operator.api.base import Json
from silq_operator.api.experiment import Experiment
from silq_operator.api.terms import AgentBudget
from silq_operator.api.units import mebibytes, millicores
from silq_operator.controller.settings import Quota, Settings, Workload
from silq_operator.controller.specs import names

Requests = Sequence[AgentBudget | Workload]
"""What each of one session's pods requests."""
NAME = "silq-sessions"
_PODS_AT_ONCE = len(names.PLAY_ROLES)  # the audit starts only when the game and the runner have ended


def resource_quota(settings: Settings, users: Iterable[Experiment]) -> Json:
    """It counts only pods of the sessions' PriorityClass, and is deleted with its last Experiment."""
    quota = settings.quota
    scope = {"scopeName": "PriorityClass", "operator": "In", "values": [settings.priority_class]}
    return {
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": NAME, "ownerReferences": [names.reference(each) for each in users]},
        "spec": {
            "scopeSelector": {"matchExpressions": [scope]},
            "hard": {
                "pods": str(quota.sessions * _PODS_AT_ONCE),
                "requests.cpu": quota.cpu,
                "requests.memory": quota.memory,
            },
        },
    }


def requests(agent: AgentBudget, settings: Settings) -> Requests:
    return agent, settings.game, settings.runner


def fits(sessions: Sequence[Requests], quota: Quota) -> bool:
    """Whether these sessions can all run at once."""
    pods = [pod for each in sessions for pod in each]
    return (
        len(sessions) <= quota.sessions
        and sum(millicores(pod.cpu) for pod in pods) <= millicores(quota.cpu)
        and sum(mebibytes(pod.memory) for pod in pods) <= mebibytes(quota.memory)
    )
