"""Sessions of Sil-Q on the cluster of `make e2e-up`, beside inspect-k8s-sandbox (`uv sync --group bench`).

Our sessions are real ones, whose model is a pod behind Inspect's OpenAI client (`cluster_model.py`). The peer
gets one bare pod of the agent's image (`peers/chart/`), with no volume and no CPU limit. Figures are medians.

- First frame. Ours runs from before `kubectl apply` until the model has been sent the result of `silq start`.
  The peer's is its `sample_init`, in a process that has already started; it looks at its pod every 2 s.
- `true` and a move. Each is timed inside an Inspect task, around the provider's `exec` and around a call of
  the runner's own `bash` tool (`cluster_probe.py`). Ours runs in the runner's pod. The peer's runs here, on
  the same machine, and goes through the API server. Both play on the same game service.
- Verdict, of one session. From the model's asking for the last key until `kubectl wait` has seen the
  admission. That includes five reminders before the model forfeits, Inspect's log, and the audit's pod.
"""

import argparse
import asyncio
import json
import os
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

from inspect_ai.util import SandboxEnvironmentSpec
from k8s_sandbox import K8sSandboxEnvironment, K8sSandboxEnvironmentConfig

from bench import cluster_probe
from bench.table import row
from e2e.kubectl import OPERATOR, PATIENCE, Kubectl, eventually
from silq_game.rules.config import MAX_GAMES
from silq_operator.controller.specs import names

HERE = Path(__file__).parent
PEER = "inspect-k8s-sandbox"
STARTS = 3
GENERATION = {"contextTokens": 16_000}
"""Inspect's work on each turn grows with the context. A full one would make the long session take minutes."""
Json = dict[str, Any]


@contextmanager
def namespace() -> Iterator[Kubectl]:
    kubectl = Kubectl(f"bench-{uuid.uuid4().hex[:8]}")
    kubectl("create", "namespace", kubectl.namespace)
    try:
        kubectl.wait("serviceaccount/default", "create")
        yield kubectl
    finally:
        kubectl("delete", "namespace", kubectl.namespace, "--wait=false")


def serve_model(kubectl: Kubectl) -> None:
    """With its Secret, and policies that let runners reach it and the peer reach their games."""
    operator = Kubectl("silq").get(OPERATOR)["spec"]["template"]["spec"]["containers"][0]
    container = {
        "name": "model",
        "image": operator["image"],
        "command": ["python", "-c", (HERE / "cluster_model.py").read_text()],
        "readinessProbe": {"tcpSocket": {"port": 8000}, "periodSeconds": 1},
    }
    spec = {"containers": [container], "terminationGracePeriodSeconds": 0}
    kubectl.apply(resource("v1", "Pod", "model", {"app": "model"}, spec=spec))
    address = names.address(kubectl.wait("pod/model", "condition=Ready")["status"]["podIP"], 8000)
    keys = {"BENCH_API_KEY": "none", "BENCH_BASE_URL": f"{address}/v1"}
    kubectl.apply(resource("v1", "Secret", "model", {names.CREDENTIALS: "true"}, stringData=keys))
    for role, direction, side, app in (
        ("runner", "egress", "to", "model"),
        ("game", "ingress", "from", "peer"),
    ):
        spec = {
            "podSelector": {"matchLabels": {names.ROLE: role}},
            "policyTypes": [direction.title()],
            direction: [{side: [{"podSelector": {"matchLabels": {"app": app}}}]}],
        }
        kubectl.apply(resource("networking.k8s.io/v1", "NetworkPolicy", app, {}, spec=spec))


def resource(version: str, kind: str, name: str, labels: Json, **fields: Json) -> Json:
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "labels": labels}, **fields}


def apply_experiment(kubectl: Kubectl, name: str, model: str, games: int) -> None:
    spec = {
        "review": "Waived",
        "schedule": {"scored": games},
        "agent": {"cpu": "500m", "memory": "256Mi"},
        "credentials": {"secretName": "model"},
        "arms": [{"name": "a", "model": f"openai-api/bench/{model}", "generation": GENERATION}],
    }
    kubectl.apply(resource("silq.dev/v1alpha1", "Experiment", name, {}, spec=spec))


def logged(kubectl: Kubectl, event: str) -> list[Json]:
    lines = [json.loads(line) for line in kubectl("logs", "model").splitlines() if line.startswith("{")]
    return [line for line in lines if line["event"] == event]


def start(kubectl: Kubectl, number: int) -> float:
    applied_at = time.time()
    apply_experiment(kubectl, f"start-{number}", "idle", games=3)
    kubectl.wait(f"session/start-{number}-a-1", "jsonpath={.status.phase}=Running")
    return eventually(lambda: logged(kubectl, "first frame")[number:])[0]["at"] - applied_at


def delete_experiments(kubectl: Kubectl) -> None:
    kubectl("delete", "experiments", "--all", "--cascade=foreground")


@contextmanager
def peer_beside(kubectl: Kubectl, session: str) -> Iterator[K8sSandboxEnvironmentConfig]:
    agent = kubectl.get(f"pod/{session}-agent")["spec"]
    (container,) = agent["containers"]
    settings = {"HOME": "/tmp", "SILQ_URL": names.address(agent["hostAliases"][0]["ip"], names.PUBLIC_PORT)}
    env = [{"name": name, "value": value} for name, value in settings.items()]
    env += [each for each in container["env"] if each["name"] == "SILQ_TOKEN"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch.dict(os.environ, INSPECT_K8S_DEFAULT_NAMESPACE=kubectl.namespace),
        # All that it checks is Helm's version, and it cannot parse that of conda-forge's build.
        mock.patch("k8s_sandbox._prereqs._validate_helm"),
    ):
        (values := Path(scratch, "values.yaml")).write_text(
            json.dumps({"image": container["image"], "env": env})
        )
        yield K8sSandboxEnvironmentConfig(chart=str(HERE / "peers/chart"), values=values)


async def peer_start(config: K8sSandboxEnvironmentConfig) -> float:
    started = time.perf_counter()
    sandboxes = await K8sSandboxEnvironment.sample_init("bench", config, {})
    seconds = time.perf_counter() - started
    await K8sSandboxEnvironment.sample_cleanup("bench", config, sandboxes, interrupted=False)
    return seconds


def starts_and_commands(kubectl: Kubectl) -> None:
    starts = []
    for number in range(STARTS):
        delete_experiments(kubectl)
        starts.append(start(kubectl, number))
    session, probe = f"start-{STARTS - 1}-a-1", Path(cluster_probe.__file__).read_text()
    ours = json.loads(kubectl("exec", f"{session}-runner", "--", "python", "-c", probe))
    with peer_beside(kubectl, session) as config:
        theirs = cluster_probe.medians(SandboxEnvironmentSpec("k8s", config))
        bare = median(asyncio.run(peer_start(config)) for _ in range(STARTS))
    delete_experiments(kubectl)

    commands = (("true", "`true` from runner to agent pod", 10), ("move", "A whole move", 2))
    for name, what, aim in commands:
        ratio, beside = theirs[name] / ours[name], f"{PEER}: {theirs[name] * 1e3:.0f} ms"
        row(what, f"{ours[name] * 1e3:.1f} ms", beside, f"{ratio:.1f}x faster", f"{aim}x", ratio >= aim)
    ratio, measured = median(starts) / bare, f"{median(starts):.1f} s; at most {max(starts):.1f} s"
    beside = f"{PEER}'s bare pod: {bare:.1f} s"
    row("`kubectl apply` to the first frame", measured, beside, f"{ratio:.1f}x", "within 4x", ratio <= 4)


def verdict(kubectl: Kubectl, keys: int) -> None:
    apply_experiment(kubectl, "long", f"keys-{keys}", games=min(MAX_GAMES, keys // 400 + 5))
    kubectl.wait(session := "session/long-a-1", "condition=RunnerSucceeded")
    logged_at = time.time()
    kubectl("wait", session, "--for=condition=Complete", f"--timeout={PATIENCE}s")
    judged_at = time.time()
    if (admission := kubectl.get(session)["status"]["admission"])["state"] != "Admitted":
        raise RuntimeError(admission)
    last = logged(kubectl, "last key")[0]
    what = f"Last key to verdict: {last['keys']:,} keys, {last['turns']:,} turns"
    seconds, runner = judged_at - last["at"], logged_at - last["at"]
    row(what, f"{seconds:.1f} s; the runner ends after {runner:.1f}", aim="within 10 s", met=seconds <= 10)


def main() -> None:
    parser = argparse.ArgumentParser(description="The cluster's rows of docs/performance.md.")
    parser.add_argument("--keys", type=int, default=10_000, help="of the session that is audited")
    keys = parser.parse_args().keys
    with namespace() as kubectl:
        serve_model(kubectl)
        starts_and_commands(kubectl)
        verdict(kubectl, keys)


if __name__ == "__main__":
    main()
