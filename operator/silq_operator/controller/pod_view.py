"""The few facts about a pod from which a session is decided."""

from dataclasses import dataclass

from silq_operator.api.base import Json

_MAX_MESSAGE = 400


@dataclass(frozen=True)
class Exit:
    code: int
    message: str
    """The termination message or, after a failure without one, the end of the log."""

    @property
    def summary(self) -> str:
        last_line = self.message.strip().rpartition("\n")[2]
        return f"exit code {self.code}: {last_line[:_MAX_MESSAGE]}".removesuffix(": ")


@dataclass(frozen=True)
class PodView:
    ip: str | None = None
    running: bool = False
    ended: bool = False
    """The kubelet will not run it again."""
    deleting: bool = False
    restarts: int = 0
    exit: Exit | None = None
    """How its container last exited."""
    proof: Exit | None = None
    """How its init container, the isolation proof, last exited."""
    digests: frozenset[str] = frozenset()
    obstacle: tuple[str, str] | None = None
    """Why it is not running, as a reason and a message."""

    @classmethod
    def of(cls, pod: Json) -> "PodView":
        status = pod.get("status", {})
        init, main = status.get("initContainerStatuses", []), status.get("containerStatuses", [])
        return cls(
            ip=status.get("podIP"),
            running=any("running" in each["state"] for each in main),
            ended=status.get("phase") in ("Succeeded", "Failed"),
            deleting="deletionTimestamp" in pod["metadata"],
            restarts=sum(each["restartCount"] for each in main),
            exit=_last_exit(main),
            proof=_last_exit(init),
            digests=frozenset(digest(each) for each in init + main if each.get("imageID")),
            obstacle=_obstacle(status, init + main),
        )


def digest(container_status: Json) -> str:
    """Runtimes put the repository, which differs between mirrors, before the digest."""
    return str(container_status["imageID"]).rpartition("@")[2]


def _last_exit(containers: list[Json]) -> Exit | None:
    for container in containers:
        if ended := container["state"].get("terminated") or container.get("lastState", {}).get("terminated"):
            return Exit(ended["exitCode"], ended.get("message") or ended.get("reason", ""))
    return None


def _obstacle(status: Json, containers: list[Json]) -> tuple[str, str] | None:
    for condition in status.get("conditions", []):
        if condition["type"] == "PodScheduled" and condition["status"] == "False":
            return condition.get("reason", "Unschedulable"), condition.get("message", "")
    for container in containers:
        waiting = container["state"].get("waiting", {})
        if waiting.get("reason") not in (None, "ContainerCreating", "PodInitializing"):
            crash = _last_exit([container])
            return waiting["reason"], crash.summary if crash else waiting.get("message", "")
    return None
