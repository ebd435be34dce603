"""A session outlives its pods, and whatever its agent does inside its own."""

import json
import re

import pytest

from e2e.kubectl import Refused, eventually
from e2e.scripted import ADMITTED, PLAY, RETIRE, START, Scripted, once, outcome, pause
from silq_operator.study.projection import seconds_of


def test_pods_deleted_in_mid_game_singly_and_together_leave_one_admitted_conversation(kubectl):
    rounds = [["game"], ["agent"], ["runner"], ["game", "agent", "runner"]]
    steps = [step for number in range(len(rounds)) for step in (pause(f"go{number}"), PLAY)]
    game = Scripted(kubectl).apply(START, *steps, RETIRE)
    for number, roles in enumerate(rounds):
        game.await_pause(f"go{number}")
        kubectl("delete", "pods", *(f"{game.name}-{role}" for role in roles))
        game.release(f"go{number}")

    status = game.verdict()
    assert outcome(status) == ADMITTED
    game.assert_one_conversation()
    game.assert_paid_for_each_request()
    assert status["audit"]["resumes"] == 2
    assert [each["cause"] for each in status["agentOutages"]] == ["Deleted", "Deleted"]
    away = sum(seconds_of(each["end"]) - seconds_of(each["start"]) for each in status["agentOutages"])
    assert status["audit"]["downtimeSeconds"] >= away > 0
    trial = kubectl.get(f"trial/{game.name}-1")["status"]
    assert (trial["outcome"], trial["keys"] >= 2 + len(rounds)) == ("retired", True)


def test_an_agent_that_wrecks_its_own_pod_still_has_its_loss_admitted(kubectl):
    game = Scripted(kubectl).apply(
        START,
        once("memory", "python -c 'b\"x\" * 2**29'"),
        once("processes", "timeout 5 bash -c 'while :; do sleep 60 & done'; kill -9 -1"),
        # A volume's size is not enforced here, so this fills the one temporary space that has a limit.
        once("space", "cat /dev/zero >/dev/shm/full; rm /dev/shm/full"),
        once("kill", "kill -INT 1; kill -TERM 1; kill -KILL 1; kill -9 -1"),
        pause(),
        RETIRE,
    )
    game.await_pause()
    eventually(lambda: kubectl.get(game.session)["status"].get("usage", {}).get("oomKills"))
    game.release()
    status = game.verdict()
    assert (outcome(status), status["progress"]["wins"]) == (ADMITTED, 0)
    assert (status["audit"]["resumes"], status["agentOutages"]) == (0, [])
    usage = status["usage"]
    assert usage["peakMemoryBytes"] > 0
    assert usage["cpuSeconds"] > 0
    assert usage["unenforced"] == ["workspace"]


def test_a_shell_that_its_agent_wedges_is_restarted_at_the_agents_cost(kubectl):
    wedge = "python -c 'import resource as r; r.prlimit(1, r.RLIMIT_NOFILE, (0, 0))'"
    game = Scripted(kubectl).apply(START, once("wedge", wedge), RETIRE)
    status = game.verdict()
    assert outcome(status) == ADMITTED
    assert "ShellInterrupted" in {each["code"] for each in status["admission"]["reasons"]}
    assert (status["audit"]["downtimeSeconds"] < 30, status["agentOutages"]) == (True, [])


def test_a_running_session_cannot_be_evicted_and_can_be_stopped(kubectl):
    game = Scripted(kubectl).apply(START, pause(), RETIRE, bundles=2)
    game.await_pause()
    pod = f"{game.name}-runner"
    eviction = json.dumps({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}})
    path = f"/api/v1/namespaces/{kubectl.namespace}/pods/{pod}/eviction"
    with pytest.raises(Refused, match="disruption budget"):
        kubectl("create", "--raw", path, "--filename", "-", stdin=eviction)
    idle = f'silq_session_idle_seconds{{namespace="{kubectl.namespace}",session="{game.name}"}}'
    eventually(lambda: idle in kubectl.metrics())

    kubectl.silqctl("stop", game.name)
    status = game.verdict()
    assert outcome(status) == ("Unadmitted", "Stopped")
    assert status["audit"]["spend"]["atLeastUSD"] > 0
    kubectl.wait_for_reason("session/game-a-2", "SessionFailed")
    kubectl("annotate", "session/game-a-2", "silq.dev/stop=true")
    kubectl.wait("experiment/game", "condition=Complete")
    assert len(kubectl.get("pvc")) == 2  # the first session's


def test_an_experiment_deleted_in_play_leaves_its_evidence_and_is_not_paid_for_again_unasked(
    kubectl, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    notes = "umask 077; echo mine >notes; ln -s /etc/passwd link"
    game = Scripted(kubectl).apply(START, notes, pause(), RETIRE, bundles=2)
    game.await_pause()
    first = kubectl.get(game.session)
    kubectl("delete", "experiment/game", "secret/game")
    kubectl.assert_only_evidence_is_left()
    left = kubectl.silqctl("evidence", "game", "--export", tmp_path / "export")
    assert re.findall(r"reason +(\w+)", left) == ["SessionDeleted", "ExperimentDeleted"]
    assert ">=$0.36" in left

    game.apply(START, RETIRE)
    kubectl.wait_for_reason(game.session, "EarlierEvidence")
    assert kubectl.get("pods") == []
    assert "silqctl acknowledge game" in kubectl.silqctl("status", "game")
    kubectl.silqctl("acknowledge", "game")
    second = kubectl.wait(game.session, "jsonpath={.status.evidenceClaim}")
    assert second["status"]["evidenceClaim"] != first["status"]["evidenceClaim"]
    assert second["spec"]["seedCommitment"] != first["spec"]["seedCommitment"]

    earlier = f"game-{first['metadata']['ownerReferences'][0]['uid'][:8]}"
    kubectl.silqctl("evidence", earlier, game.name, "--workspace", tmp_path / "copy")
    assert {path.name: path.read_text() for path in tmp_path.glob("copy/home/[!.]*")} == {
        "notes": "mine\n",
        "at-go": "",
    }
    kubectl("delete", "experiment/game")
    with pytest.raises(Refused, match=f"choose from .*{earlier}"):
        kubectl.silqctl("evidence", "game")
