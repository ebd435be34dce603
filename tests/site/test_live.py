"""The live site in a real browser."""

import json
import re
import signal
import subprocess
import time
from pathlib import Path

import httpx

from silq_game.rules import seeds
from silq_operator.api.session import Admission, Reason
from silq_operator.site import live
from silq_operator.site.live import Followed, Live
from silq_operator.study.report import SessionReport
from tests.local.conftest import SILQCTL
from tests.site.browser import assert_shows
from tests.site.examples import planned, report, session
from tests.site.live_rig import WatchedTable, serving, unpacked

QUICKSTART = Path(__file__).parents[2] / "manifests/quickstart.yaml"


def test_the_site_follows_new_games_and_keeps_them_when_they_and_it_are_gone(
    drill, tmp_path, page, monkeypatch
):
    monkeypatch.setattr(live, "REFRESH_SECONDS", 0.05)
    plan, (assignment,) = planned([{"name": "a", "model": "lab/<img>"}], engine="drill")
    table = WatchedTable(tmp_path / "state", drill, **dict(assignment.config))
    experiments = {}

    async def source():
        return dict(experiments)

    with serving(Live(source, tmp_path / "archive")) as url:
        page.goto(url)
        page.get_by_text("No session is running").wait_for()
        early = table.enter_dungeon()["state"]
        running = report(plan, [session(assignment, [], "Pending")])
        experiments["key"] = Followed(running, {assignment.name: table.address}, set())
        assert_shows(page, early)
        assert_shows(page, table.act("5ii")["state"])
        assert page.inner_text(".tile .about") == "lab/<img> Drill, not Sil-Q"

        last = table.finish()["state"]
        page.get_by_text("Game 1: retired").wait_for()
        voided = Admission(state="Unadmitted", reasons=[Reason(code="ProviderFailed", message="key sk-1")])
        ended = SessionReport.of(assignment, "Completed", voided, table.session.snapshot())
        table.session.close()
        experiments["key"] = Followed(report(plan, [ended]), {}, {1})
        page.get_by_text("No session is running").wait_for()

    experiments["key"] = Followed(running, {}, {1})  # as when its Session has been deleted
    with serving(Live(source, tmp_path / "archive")) as url:
        page.goto(url)
        page.click("#experiments a")
        assert page.inner_text("#study-a-1 td small") == "ProviderFailed"
        assert not page.locator("a.game").count(), "a replacement may still play these games"
        del experiments["key"]
        while not page.locator("a.game").count():
            page.reload()
        page.click("a.game")
        for state in (last, early):
            page.fill("#seek", str(state["frame"]))
            assert_shows(page, state)
        for path in ("reports/key/..%2Freport.json", "reports/other/index.html", "reports/key/%00"):
            assert httpx.get(f"{url}/{path}", trust_env=False).status_code == 404


def test_a_local_run_is_watched_and_reported_and_none_of_its_secrets_is_published(tmp_path):
    run, output, seen = tmp_path / "run", tmp_path / "report", []
    with subprocess.Popen([SILQCTL, "run", QUICKSTART, "--output", run], stdout=subprocess.PIPE) as player:
        player.stdout.readline()
        with subprocess.Popen(
            [SILQCTL, "watch", run, "--web", "--port", "0"], stdout=subprocess.PIPE
        ) as site:
            try:
                url = re.search(r"http://\S+/", site.stdout.readline().decode())[0]
                with httpx.Client(base_url=url, trust_env=False, timeout=120) as http:
                    while b"1 of 1 sessions admitted" not in (reply := http.get("live.json").content):
                        seen.append(reply)
                        assert player.poll() in (None, 0)
                        time.sleep(0.1)
                    subprocess.run([SILQCTL, "report", run, "--output", output], check=True)
                    files = [path.relative_to(output) for path in output.rglob("*") if path.is_file()]
                    seen += [
                        http.get(f"reports/quickstart/{path}").raise_for_status().content for path in files
                    ]
            finally:
                site.send_signal(signal.SIGINT)
    assert site.returncode == 0

    results = json.loads((output / "report.json").read_text())
    frames = unpacked((output / "replays/quickstart-explorer-1.1.js").read_bytes())
    assert results["arms"][0]["capability"]["winRate"]["value"] == 1
    assert len(frames) == results["sessions"][0]["trials"][0]["keys"] + 1

    published = b"\n".join(
        [*seen, *((output / path).read_bytes() for path in files), json.dumps(frames).encode()]
    )
    evidence = run / "sessions/quickstart-explorer-1"
    launch = json.loads((evidence / "launch.json").read_text())
    digests = re.findall(
        r'"digests":"(\w{16})(\w{16})(\w{16})"', (evidence / "state/journal.jsonl").read_text()
    )
    secrets = [launch[name] for name in ("seed", "lease", "token", "protectedToken", "shellToken")]
    secrets.append(seeds.trial_seed(bytes.fromhex(launch["seed"]), "scored", 1).hex())
    secrets += {digest for three in digests for digest in three}
    assert len(digests) == len(frames)
    assert results["planSha256"].encode() in published
    for secret in [*secrets, str(tmp_path).encode().hex()]:
        assert secret.encode() not in published
        assert bytes.fromhex(secret) not in published
