"""What every pod of a session is denied. The `restricted` standard, which e2e/ enforces, asks for less."""

import pytest

from tests.controller.test_specs import pod


def containers(role):
    return [*pod(role).get("initContainers", []), *pod(role)["containers"]]


@pytest.mark.parametrize("role", ["game", "agent", "runner", "audit"])
def test_a_container_has_a_read_only_root_no_capability_and_a_limit_on_memory(role):
    for container in containers(role):
        context = container["securityContext"]
        assert (context["readOnlyRootFilesystem"], context["capabilities"]) == (True, {"drop": ["ALL"]})
        assert container["resources"]["limits"]["memory"]


def test_the_agent_gets_exactly_the_budget_of_the_plan():
    (shell,) = pod("agent")["containers"]
    budget = {"cpu": "1", "memory": "2Gi"}
    assert shell["resources"] == {"requests": budget, "limits": budget}
    assert shell["command"][shell["command"].index("--processes") + 1] == "256"
