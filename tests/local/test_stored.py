"""What each release stored still opens, whole. `stored/` has an export by each, and its `report.json`."""

import json
import shutil
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.mark.parametrize("stored", RELEASES, ids=lambda path: path.name)
def test_an_export_of_each_release_is_audited_again_and_reported_as_it_was(stored, run):
    export = shutil.copytree(stored, run.output, ignore=shutil.ignore_patterns("report.json"))
    status, printed = run.finish("evidence", export, "--verify")
    assert (status, "audited again, with the same result" in printed) == (0, True), printed

    assert run.finish("report", export, "--output", export / "site")[0] == 0
    then, now = (json.loads((root / "report.json").read_text()) for root in (stored, export / "site"))
    assert {field: now[field] for field in then} == then
    assert len(list(export.glob("site/replays/*"))) == 1
