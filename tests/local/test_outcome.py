"""Attempts that an export has no audit of."""

import json
import shutil

import pytest

from silq_game.errors import SilqError
from silq_operator.api.session import Admission, Reason
from silq_operator.backends import outcome
from silq_operator.backends.local.directory import RunDirectory
from silq_operator.backends.local.study import LocalStudy
from silq_operator.study.reporting import report_of
from silq_operator.study.results import Results
from tests.local.test_study import ARM, BRIEF, silqctl


def reported(directory):
    return report_of(LocalStudy(directory.root).read())


def test_an_export_keeps_every_attempt_as_what_it_was(run, tmp_path):
    run.describe(ARM["model"], limits=BRIEF, bundles=3, parallelism=3)
    assert run.finish()[0] == 0
    directory, whole, part = RunDirectory(run.output), tmp_path / "whole", tmp_path / "part"
    lost = Admission(state="Unadmitted", reasons=[Reason(code="JournalLost", message="private words")])
    failed = reported(directory).sessions[2].model_copy(update={"phase": "Failed", "admission": lost})
    shutil.rmtree(directory.session(failed.name).audit)
    outcome.save(directory.session(failed.name), failed)

    assert silqctl("evidence", run.output, "--export", whole, "--final")[0] == 0
    assert reported(RunDirectory(whole)) == reported(directory)
    status, printed = silqctl("evidence", whole, "--verify")
    assert (status, printed.count("same result"), printed.count("no audit to repeat")) == (0, 2, 1)

    assert silqctl("evidence", whole, "test-arm-1", "--export", part)[0] == 0
    results = Results.of(reported(RunDirectory(part)))
    assert [(each.admission.state, each.admission.reasons[0].code) for each in results.sessions] == [
        ("Admitted", "ReviewWaived"),
        ("Pending", "NotExported"),
        ("Unadmitted", "JournalLost"),
    ]
    assert "1 of 3 sessions left out of this export" in results.arms[0].missing
    assert "private words" not in results.model_dump_json()
    assert silqctl("evidence", part, "--verify")[0] == 0

    (whole / "sessions/test-arm-3/logs/logbook.jsonl").write_text("")
    assert "the files of test-arm-3 have changed" in silqctl("evidence", whole)[1]
    path = part / "sessions/test-arm-2/outcome.json"
    forged = json.loads(path.read_text())
    forged["session"]["admission"] = {"state": "Admitted"}
    path.write_text(json.dumps(forged))
    with pytest.raises(SilqError, match="only an audit can pass"):
        reported(RunDirectory(part))
