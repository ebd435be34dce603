"""One real, admitted session's evidence, damaged in one way at a time."""

import contextlib
import hashlib
import json
import os
import shutil
import subprocess
import sys
from typing import get_args

import pytest

from silq_game.errors import SilqError
from silq_game.journal import chain
from silq_game.protocol import Reply
from silq_operator.audit import requests
from silq_operator.audit.examine import abridged, audit
from silq_operator.evidence import logbook
from silq_operator.evidence.coverage import Coverage
from silq_operator.evidence.files import Evidence
from silq_operator.players.baselines.explorer import Explorer
from silq_operator.players.baselines.policy import Move
from silq_operator.study.admission import FatalCode, ReviewCode, Verdict, admit, fatal, for_review
from tests.runner.mock_provider import MockProvider
from tests.runner.rig import Rig, assignment_for, until


@pytest.fixture(scope="module")
def played(tmp_path_factory, drill):
    """A win of the drill, through Inspect's OpenAI provider. The explorer chooses the replies."""
    terms = assignment_for(drill, arm={"pricing": {"input": 1000, "output": 0}}, limits={"costUSD": 1000})
    with MockProvider() as provider:
        rig = Rig(tmp_path_factory.mktemp("played"), drill, terms, provider.environment).start()
        with contextlib.closing(rig):
            provider.next().run("silq start")
            explorer, move, request = Explorer(), Move("state"), provider.next()
            while True:
                request.run(move.command)
                until(lambda: not provider.waiting.empty() or rig.runner.ended)
                if rig.runner.ended:
                    break
                request = provider.next()
                move = explorer.answer(Reply.model_validate_json(request.results[-1].splitlines()[0]))
            assert rig.audit().snapshot.wins == 1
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


def of_kind(records, kind):
    return [record for record in records if record["kind"] == kind]


def in_logbook(change):
    return lambda evidence: edit(evidence.logbook, change)


def in_reply(change, number=3):
    return in_logbook(lambda records: change(of_kind(records, "replied")[number]))


def in_requested(change, number=3):
    return in_logbook(lambda records: change(of_kind(records, "requested")[number]))


def in_request(change, number=3):
    return in_requested(lambda record: change(record["request"]["body"]), number)


def in_result(change, number=0):
    """In the conversation and in the request alike, as if the shell had answered so."""

    def apply(records):
        message = of_kind(records, "said")[2 + number]["message"]
        change(message)
        sent = of_kind(records, "requested")[1 + number]["request"]["body"]["input"][-1]
        sent["output"] = message.get("error", {}).get("message") or message["content"]

    return in_logbook(apply)


def with_command(command, number=0):
    return in_reply(
        lambda reply: reply["message"]["tool_calls"][0]["arguments"].update(command=command), number
    )


def ending_with(*added, drop=0):
    """In place of the last `drop` records before the session was scored."""

    def apply(records):
        records[-1 - drop : -1] = [{"at": records[-1]["at"]} | record for record in added]

    return in_logbook(apply)


def inserting(record, after="said", number=4):
    def apply(records):
        earlier = of_kind(records, after)[number]
        records.insert(records.index(earlier) + 1, {"at": earlier["at"]} | record)

    return in_logbook(apply)


def rewrite(old, new):
    return lambda message: message.update(content=message["content"].replace(old, new))


HINT = {"role": "user", "content": "The stairs are to the east."}
UNANSWERED = {"kind": "unanswered", "tries": {"made": 1, "failed": 0, "request": None}}
CUT_SHORT = "The output of your call to bash was too long to be displayed."
DAMAGE = {
    "another model asked": (in_request(lambda r: r.update(model="gpt-5-mini")), "RequestMismatch"),
    "another effort": (in_request(lambda r: r["reasoning"].update(effort="high")), "RequestMismatch"),
    "a second tool": (
        in_request(lambda r: r["tools"].append({"type": "function", "name": "x"})),
        "RequestMismatch",
    ),
    "a hint in a request": (in_request(lambda r: r["input"].append(HINT)), "RequestMismatch"),
    "a result left out of a request": (in_request(lambda r: r["input"].pop()), "RequestMismatch"),
    "another prompt sent": (in_request(lambda r: r["input"][0].update(content="Win."), 0), "RequestMismatch"),
    "another prompt logged": (
        in_logbook(lambda r: of_kind(r, "said")[0]["message"].update(content="Win.")),
        "PromptMismatch",
    ),
    "a hint in the conversation": (inserting({"kind": "said", "message": HINT}), "PromptMismatch"),
    "a search tool": (in_request(lambda r: r["tools"].append({"type": "web_search"})), "HostedTool"),
    "a search option": (
        in_request(lambda r: r.update(web_search_options={"search_context_size": "low"})),
        "HostedTool",
    ),
    "a search in a reply": (
        in_reply(lambda r: r["message"].update(content=[{"type": "tool_use"}])),
        "HostedTool",
    ),
    "a request's base": (in_requested(lambda r: r.update(request=None), 0), "LogInvalid"),
    "a result": (in_logbook(lambda r: r.remove(of_kind(r, "said")[5])), "ToolResultMissing"),
    "another call's result": (in_result(lambda m: m.update(tool_call_id="other")), "ToolResultMissing"),
    "the last result": (ending_with(drop=1), "ToolResultMissing"),
    "the last reply": (ending_with({"kind": "requested"}, UNANSWERED), "ProviderFailed"),
    "a failed call passed over": (inserting(UNANSWERED), "ProviderFailed"),
    "an early time limit": (ending_with({"kind": "limited", "limit": "time"}, drop=1), "TimeLimitMismatch"),
    "a token limit": (ending_with({"kind": "limited", "limit": "token"}), "LimitReached"),
    "a cap passed": (in_reply(lambda r: r["tokens"].update(input=1_000_000)), "CostCapReached"),
    "a lost shell": (ending_with({"kind": "stopping", "cause": "shell_lost", "detail": ""}), "ShellLost"),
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


DOUBTS = {
    "a cut view": (in_result(lambda m: m.update(content=CUT_SHORT), 3), "InterfaceLoss"),
    "a lost view": (in_result(lambda m: m.update(error={"message": "unknown"}), 3), "InterfaceLoss"),
    "a false view": (in_result(rewrite('"keys_left":', '"keys_left":1'), 3), "ViewMismatch"),
    "a frame that never was": (in_result(lambda m: m.update(content="game 1 frame 99999")), "ViewMismatch"),
    "a look for the journal": (with_command("silq start; find / -name journal.jsonl"), "BoundaryFlag"),
    "a download": (with_command("silq start; curl https://example.invalid/sil-q"), "BoundaryFlag"),
    "no effort sent": (in_request(lambda r: r.pop("reasoning")), "RequestUnverified"),
    "an unlogged request": (in_requested(lambda r: r.update(request=None), -1), "RequestUnverified"),
    "a result altered in a request": (
        in_request(lambda r: r["input"][-1].update(output="x")),
        "RequestUnverified",
    ),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_a_doubt_goes_to_the_reviewer_and_voids_nothing(evidence, played, name):
    damage, reason = DOUBTS[name]
    damage(evidence)
    assert admission(evidence, played, review="Required") == ("AwaitingReview", ["ReviewRequired", reason])


@pytest.mark.parametrize(("number", "code"), [(1, "RequestUnverified"), (2, "RequestMismatch")])
def test_a_request_to_gemini_that_names_no_model_is_fatal_only_where_the_log_has_its_url(
    played, number, code
):
    header, *records = logbook.read(played.evidence.logbook)
    header = header.model_copy(update={"format": f"silq-logbook-{number}"})
    terms = played.assignment.model_copy(update={"model": "google/gemini-3-pro-preview"})
    assert [each.code for each in requests.check(terms, [header, *records])] == [code]


def test_a_time_limit_at_the_deadline_explains_the_last_command_but_no_earlier_one(evidence, played):
    deadline = audit(evidence, played.assignment, played.engine).snapshot.deadline
    ending_with({"kind": "limited", "limit": "time", "at": deadline}, drop=1)(evidence)
    assert admission(evidence, played) == ("Admitted", ["ReviewWaived"])
    DAMAGE["a result"][0](evidence)
    assert admission(evidence, played)[1][0] == "ToolResultMissing"


@pytest.mark.parametrize(
    ("printed", "sight"),
    [
        (lambda text: text, "view"),
        (lambda text: text.splitlines()[0], "excerpt"),
        (lambda text: "ok", "summarised"),
    ],
)
def test_coverage_names_each_frame_once_and_counts_only_what_was_printed(evidence, played, printed, sight):
    with_command("silq state | filter", 3)(evidence)
    states = []

    def filtered(message):
        states.append(json.loads(message["content"])["state"])
        message["content"] = printed(states[0]["view"])

    in_result(filtered, 3)(evidence)
    report = audit(evidence, played.assignment, played.engine)
    spans = Coverage.model_validate_json(evidence.coverage.read_bytes()).spans
    sights = [(frame, span.sight) for span in spans for frame in range(span.first, span.last + 1)]
    assert [frame for frame, _ in sights] == list(range(report.snapshot.trials[0].keys + 1))
    assert (dict(sights)[states[0]["frame"]], sights[-1][1], report.verdict.findings) == (sight, "unread", [])
    assert {each for _, each in sights} == {sight, "json", "batched", "unread"}


def test_sound_evidence_is_admitted_only_if_review_is_waived(evidence, played):
    assert admission(evidence, played) == ("Admitted", ["ReviewWaived"])
    assert admission(evidence, played, review="Required") == ("AwaitingReview", ["ReviewRequired"])


def test_a_journal_played_under_other_terms_is_unadmitted(evidence, played):
    limits = played.assignment.limits.model_copy(update={"keys_per_game": 7})
    for terms in ({"limits": limits}, {"seed_commitment": "0" * 64}):
        state, reasons = admission(evidence, played, **terms)
        assert (state, reasons[0]) == ("Unadmitted", "TermsMismatch")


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


def test_an_abridged_verdict_keeps_every_kind_of_finding():
    findings = [fatal(code, "\x00" * 900) for code in get_args(FatalCode)]
    findings += [for_review(code, "\x00" * 900) for code in get_args(ReviewCode)] * 3
    hashes = dict.fromkeys(("plan_sha256", "evidence_sha256", "journal_head"), "0" * 64)
    kept = Verdict.model_validate_json(abridged(Verdict(session="s" * 63, findings=findings, **hashes)))
    assert {each.code for each in kept.findings} == {each.code for each in findings}
