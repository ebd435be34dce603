"""One real, admitted session's evidence, damaged in one way at a time."""

import hashlib
import json
import os
import shutil
import subprocess
import sys

import pytest

from silq_game.errors import SilqError
from silq_game.journal import chain
from silq_operator.evidence.audit import abridged, audit
from silq_operator.evidence.files import Evidence
from silq_operator.study.admission import Verdict, admit, fatal, for_review
from tests.runner.rig import Rig, assignment_for


@pytest.fixture(scope="module")
def played(tmp_path_factory, drill):
    rig = Rig(tmp_path_factory.mktemp("played"), drill, assignment_for(drill, "silq/explorer"), {}).start()
    try:
        assert rig.runner.wait() == 0
    finally:
        rig.close()
    return rig


@pytest.fixture
def evidence(played, tmp_path):
    return Evidence(shutil.copytree(played.evidence.root, tmp_path / "evidence"))


def admission(evidence, played, **terms):
    assignment = played.assignment.model_copy(update=terms)
    result = admit(audit(evidence, assignment, played.engine).verdict, assignment)
    return result.state, [reason.code for reason in result.reasons]


def edit(path, change):
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    change(records)
    path.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))


def edit_journal(evidence, change, rehash=True):
    edit(path := evidence.state / "journal.jsonl", change)
    if rehash:
        position, lines = chain.Position(), path.read_bytes().splitlines(keepends=True)
        with path.open("wb") as journal:
            for line in lines:
                sealed, position = chain.seal(chain.unseal(line), position)
                journal.write(sealed)


def change_a_key(records):
    next(record for record in records if record.get("key") == "6")["key"] = "4"


def change_a_key_and_its_request(records):
    at = next(
        at for at, record in enumerate(records) if record.get("body", {}) and "6" in str(record["body"])[-3:]
    )
    records[at]["body"]["keys"] = "5" + records[at]["body"]["keys"][1:]
    records[at + 1]["key"] = "5"


def change_to_a_key_with_the_same_effect(records):
    """Any key turns the opening page, so the replay is exact and only the runner's log can tell."""
    at = [at for at, record in enumerate(records) if record["type"] == "key"][1]
    records[at]["key"] = records[at - 1]["body"]["keys"] = " "


def drop_the_end(records):
    del records[-20:]


def resume_too_often(records):
    records[2:2] = [records[1]] * 11


def inspect_log(evidence):
    return next(evidence.logs.glob("*.eval"))


DAMAGE = {
    "a key": (lambda e: edit_journal(e, change_a_key, rehash=False), "JournalInvalid"),
    "a key, rehashed": (lambda e: edit_journal(e, change_a_key), "ReplayDiverged"),
    "a key and its request": (lambda e: edit_journal(e, change_a_key_and_its_request), "ReplayDiverged"),
    "a harmless key": (lambda e: edit_journal(e, change_to_a_key_with_the_same_effect), "SnapshotMismatch"),
    "the journal's end": (lambda e: edit_journal(e, drop_the_end), "NotEnded"),
    "no journal": (lambda e: shutil.rmtree(e.state), "JournalInvalid"),
    "another seed": (lambda e: (e.state / "seed").write_text("00" * 32), "JournalInvalid"),
    "no logs": (lambda e: shutil.rmtree(e.logs), "LogMissing"),
    "no Inspect log": (lambda e: inspect_log(e).unlink(), "LogMissing"),
    "another Inspect log": (lambda e: inspect_log(e).write_text("other"), "LogInvalid"),
    "a garbled logbook": (lambda e: edit(e.logbook, lambda r: r.insert(3, [])), "LogInvalid"),
    "an unfinished logbook": (lambda e: edit(e.logbook, list.pop), "LogUnfinished"),
    "another model": (lambda e: edit(e.logbook, lambda r: r[0].update(model="x/y")), "TermsMismatch"),
    "a late logbook": (lambda e: edit(e.logbook, lambda r: r[1].update(keys=9)), "ConversationLost"),
    "eleven resumes": (lambda e: edit(e.logbook, resume_too_often), "TooManyResumes"),
    "another score": (
        lambda e: edit(e.logbook, lambda r: r[-1]["snapshot"]["trials"][0].update(status="died")),
        "SnapshotMismatch",
    ),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damaged_evidence_is_unadmitted_with_the_reason(evidence, played, name):
    damage, reason = DAMAGE[name]
    before = evidence.sha256()
    damage(evidence)
    state, reasons = admission(evidence, played)
    assert (state, reasons[0]) == ("Unadmitted", reason)
    assert evidence.sha256() != before


def test_sound_evidence_is_admitted_only_if_review_is_waived(evidence, played):
    assert admission(evidence, played) == ("Admitted", ["ReviewWaived"])
    assert admission(evidence, played, review="Required") == ("AwaitingReview", ["ReviewRequired"])


def test_a_journal_played_under_other_terms_is_unadmitted(evidence, played):
    limits = played.assignment.limits.model_copy(update={"keys_per_game": 7})
    for terms in ({"limits": limits}, {"seed_commitment": "0" * 64}):
        assert admission(evidence, played, **terms) == ("Unadmitted", ["TermsMismatch"])


def test_an_audit_with_the_wrong_engine_gives_no_verdict(evidence, played):
    with pytest.raises(SilqError, match="another engine"):
        admission(
            evidence, played, engine=played.assignment.engine.model_copy(update={"fingerprint": "other"})
        )
    assert admit(None, played.assignment).state == "Pending"


def test_the_command_writes_a_verdict_whose_hash_sha256sum_can_check(evidence, played, tmp_path):
    command = [sys.executable, "-m", "silq_operator.evidence.audit", "--evidence", evidence.root]
    settings = {"SILQ_ASSIGNMENT": played.assignment.model_dump_json()}
    subprocess.run(
        [*command, "--engine", "drill", "--verdict", tmp_path / "verdict"],
        env=os.environ | settings,
        check=True,
    )
    verdict = Verdict.model_validate_json((tmp_path / "verdict").read_bytes())
    assert verdict.evidence_sha256 == hashlib.sha256(evidence.checksums.read_bytes()).hexdigest()
    subprocess.run(["sha256sum", "--check", "--quiet", evidence.checksums], cwd=evidence.root, check=True)
    other = played.assignment.model_copy(update={"name": "other"})
    assert (admit(verdict, played.assignment).state, admit(verdict, other).state) == (
        "Admitted",
        "Unadmitted",
    )


def test_a_long_verdict_fits_a_termination_message_and_stays_fatal(played):
    findings = [for_review("PracticeCutShort", "\x00" * 9000)] * 100 + [
        fatal("ProviderFailed", "\x00" * 9000)
    ]
    terms = played.assignment
    verdict = Verdict(
        session=terms.name, plan_sha256=terms.plan_sha256, evidence_sha256="0" * 64, findings=findings
    )
    assert len(abridged(verdict)) < 4096
    assert admit(Verdict.model_validate_json(abridged(verdict)), terms).reasons[0].code == "ProviderFailed"
