"""From `kubectl apply` to a verdict."""

from e2e.kubectl import MANIFESTS, condition, shipped

SESSION = "session/quickstart-explorer-1"


def test_the_quickstart_ends_in_an_admitted_win_and_only_its_evidence_outlives_it(kubectl):
    kubectl("apply", "--filename", MANIFESTS / "quickstart.yaml")
    experiment = kubectl.wait("experiment/quickstart", "condition=Admitted")
    session = kubectl.wait(SESSION, "condition=Admitted")

    (row,), (trial,) = kubectl.table("sessions"), kubectl.table("trials")
    shown = [row[column] for column in ("ARM", "ENGINE", "PHASE", "GAMES", "WINS", "ADMISSION")]
    assert shown == ["explorer", "drill", "Completed", "1/1", "1", "Admitted"]
    assert (trial["OUTCOME"], trial["DEPTH"]) == ("won", row["BEST-DEPTH"])
    assert int(trial["DEPTH"]) > 0
    assert int(trial["KEYS"]) > 0
    assert condition(session, "NetworkIsolated")["status"] == "True"
    assert session["spec"]["planSha256"] == experiment["status"]["planSha256"]

    kubectl.wait_for_none("pods,services")
    kubectl("delete", "experiment/quickstart")
    kubectl.wait_for_none("silq,secrets,networkpolicies")
    kubectl("wait", "pvc/quickstart-explorer-1-workspace", "--for=delete")
    assert [claim["metadata"]["name"] for claim in kubectl.get("pvc")] == [session["status"]["evidenceClaim"]]


def test_the_baselines_play_real_sil_q_and_every_session_is_admitted(silq, kubectl):
    kubectl("apply", "--filename", MANIFESTS / "baseline.yaml")
    kubectl.wait("experiment/baseline", "condition=Complete")

    sessions, trials = kubectl.table("sessions"), kubectl.table("trials")
    assert {(row["ARM"], row["ENGINE"], row["ADMISSION"]) for row in sessions} == {
        ("explorer", "sil-q", "Admitted"),
        ("random", "sil-q", "Admitted"),
    }
    assert len(trials) == sum(int(row["GAMES"].partition("/")[0]) for row in sessions)
    assert all(row["OUTCOME"] not in ("unstarted", "playing") and int(row["KEYS"]) > 0 for row in trials)
    assert all(int(row["DEPTH"]) >= 50 for row in trials if "explorer" in row["NAME"])


def test_a_session_whose_pods_are_all_deleted_in_play_resumes_and_is_admitted(kubectl):
    kubectl.apply(shipped("quickstart", schedule={"scored": 2}))
    kubectl.wait(SESSION, "jsonpath={.status.phase}=Running")
    kubectl("delete", "pods", "--all", "--wait=false")

    status = kubectl.wait(SESSION, "condition=Complete")["status"]
    assert (status["admission"]["state"], status["audit"]["resumes"]) == ("Admitted", 1)


def test_a_journal_with_one_key_changed_is_unadmitted(kubectl, without_operator):
    kubectl.apply(shipped("quickstart"))
    kubectl.wait("pod/quickstart-explorer-1-runner", "create")
    # The session plays on by itself, and no audit can start until the operator is back.
    with without_operator():
        kubectl.wait("pod/quickstart-explorer-1-runner", "jsonpath={.status.phase}=Succeeded")
        change = '0,/"type":"key","key":"[1-46-9]"/s//"type":"key","key":"5"/'
        kubectl(
            "exec", "quickstart-explorer-1-game", "--", "sed", "-i", change, "/evidence/state/journal.jsonl"
        )

    status = kubectl.wait(SESSION, "condition=Complete")["status"]
    assert (status["progress"]["wins"], status["admission"]["state"]) == (1, "Unadmitted")
    reason = status["admission"]["reasons"][0]
    assert reason["code"] == "JournalInvalid"
    assert "was changed" in reason["message"]
    assert kubectl.wait("experiment/quickstart", "condition=Admitted=False")["status"]["wins"] == 0
