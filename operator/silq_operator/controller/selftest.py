"""`python -m silq_operator.controller.selftest NAMESPACE`: the pod of `helm test`. It plays the drill."""

import asyncio
import secrets
import sys

from kubernetes.aio.client.api_client import ApiClient
from kubernetes.aio.config.incluster_config import load_incluster_config

from silq_operator.api.base import API_VERSION, SELF_TEST
from silq_operator.api.experiment import Experiment
from silq_operator.controller.kube import Namespace
from silq_operator.study import conditions

_SPEC = {
    "engine": "drill",
    "review": "Waived",
    "limits": {"gameTime": "5m", "sessionTime": "10m", "keysPerGame": 5000},
    "agent": {"cpu": "500m", "memory": "256Mi", "workspace": "256Mi"},
    "arms": [{"name": "explorer", "model": "silq/explorer"}],
}


async def main(namespace: str) -> int:
    """The Experiment stays, as the record of the test."""
    load_incluster_config()  # type: ignore[no-untyped-call]
    name, said = f"self-test-{secrets.token_hex(4)}", ""
    metadata = {"name": name, "labels": {SELF_TEST: "true"}}
    async with ApiClient() as client:
        kube = Namespace(client, namespace)
        await kube.create(
            {"apiVersion": API_VERSION, "kind": "Experiment", "metadata": metadata, "spec": _SPEC}
        )
        while True:
            status = Experiment.model_validate(await kube.get("Experiment", name)).status
            shown = conditions.find(
                status.conditions, "Admitted" if status.phase == "Completed" else "Complete"
            )
            if shown and (line := f"experiment/{name}: {shown.reason}: {shown.message}") != said:
                print(said := line, flush=True)
            if status.phase == "Completed":
                print(f"admitted wins: {status.wins} of 1")
                return int(status.wins != 1)
            await asyncio.sleep(1)


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1])))
