"""The tutorial and the page on plans, run from their own text on the installed wheel."""

import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.docs.pages import commands, examples

PAGE = "docs/tutorial.md"


@pytest.mark.parametrize("engine", ["sil-q", "drill"])
def test_the_tutorial_goes_from_a_key_to_a_report(engine, desk, provider, bubblewrap, request):
    register, plan, run, read, review, report = examples(PAGE, "sh")
    (manifest,) = examples(PAGE, "yaml")
    desk.run("rm -rf runs/first runs/first-report")
    if engine == "sil-q":
        request.getfixturevalue("registered")
        assert "Registered Sil-Q" in desk.run(register)
    (desk.root / "first.yaml").write_text(manifest.replace("engine: sil-q", f"engine: {engine}"))
    assert "You are playing Sil-Q" in desk.run(plan)

    run = run.replace("YOUR_KEY", provider.environment["OPENAI_API_KEY"])
    with ThreadPoolExecutor() as pool:
        running = pool.submit(desk.run, run, OPENAI_BASE_URL=provider.environment["OPENAI_BASE_URL"])
        provider.next().run("silq start")
        provider.next().run("silq finish")
        assert re.search(r"first-low-1 .* AwaitingReview", running.result())
    assert {(each["model"], each["reasoning"]["effort"]) for each in provider.received} == {
        ("gpt-5.5", "low")
    }

    printed = desk.run(read)
    evidence = re.search(r"^  next .* --evidence (\w+)(?s:.*)silq finish", printed, re.MULTILINE)[1]
    assert "is Admitted" in desk.run(review.replace("HASH", evidence).replace("--as person", "--as model"))

    desk.run(report)
    site = desk.root / "runs/first-report"
    (arm,) = json.loads((site / "report.json").read_text())["arms"]
    assert (arm["admitted"], arm["estimatedCostUSD"] > 0) == (1, True)
    assert ("openai/gpt-5.5" in (site / "index.html").read_text(), len(list(site.glob("replays/*")))) == (
        True,
        1,
    )


def test_the_plans_hash_is_computed_as_its_page_says(desk):
    (plan,) = commands("docs/plans.md", "silqctl plan")
    (script,) = examples("docs/plans.md", "python")
    computed = desk.run(f"{plan}; python -c {shlex.quote(script)}")
    printed = json.loads((desk.root / "plan.json").read_text())
    assert (computed.strip(), list(printed["armSha256"])) == (printed["planSha256"], ["explorer"])
