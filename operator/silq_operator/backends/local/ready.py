"""What `silqctl ready` does: turns runs and journals into proofs, and says what is still missing."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from silq_game.errors import SilqError
from silq_game.session import replay
from silq_operator.api.plan import Environment
from silq_operator.api.readiness import Proof
from silq_operator.backends.local.confinement import can_confine
from silq_operator.backends.local.decisions import deciding, open_run
from silq_operator.backends.local.survey import Survey
from silq_operator.environment import engine_for
from silq_operator.study import readiness
from silq_operator.study.digest import sha256

_DEVELOP = "run that model in Development mode, get the session admitted, and pass --development DIR"
REMEDIES = {
    "Development": _DEVELOP,
    "Resources": "pass such a run as --development DIR, or raise agent.memory in a new plan",
    "DirectPlay": "play into the dungeon with `silqctl play --state DIR`, and pass --play DIR",
    "Production": "install bubblewrap, and let it create user namespaces",
    "Prices": "add `pricing` to the arm, which makes a new plan",
    "ScoredTime": "pass --accept-no-scored-time, or raise limits.sessionTime in a new plan",
}


def ready(
    path: Path,
    development: Sequence[Path],
    play: Path | None,
    engine: str | None,
    accept_no_scored_time: bool,
) -> tuple[list[str], bool]:
    """What the record holds and lacks, and whether it is complete. Proofs given earlier are kept."""
    environment = open_run(path).registration().plan.environment
    proofs = [proof for each in development for proof in _of_development(each, environment)]
    if play:
        proofs.append(of_play(play, environment, engine))
    if can_confine([]):
        source = "bubblewrap confines a shell on this machine"
        proofs.append(Proof(kind="Production", environment_sha256=sha256(environment), source=source))
    with deciding(path) as run:
        record = readiness.of_plan(run.spec.readiness, run.registration.plan_sha256)
        kept = [proof for proof in record.proofs if proof.kind != "Production"]
        record = readiness.extended(record.model_copy(update={"proofs": kept}), proofs, accept_no_scored_time)
        run.directory.save_readiness(record)
    return readiness.account(run.registration.plan, record, REMEDIES)


def _of_development(path: Path, environment: Environment) -> Iterator[Proof]:
    run = Survey(open_run(path))
    readiness.check_environment(str(path), run.registration.plan.environment, environment)
    played = [
        each
        for each in run.report().sessions
        if each.admission.state == "Admitted" and each.progress.best_depth
    ]
    if not played:
        raise readiness.undeveloped(str(path), [each.admission for each in run.results])
    for each in played:
        gauge = run.directory.session(each.name).peak_memory
        peak = int(gauge.read_text()) if gauge.exists() else None
        yield from readiness.development(each.name, each.model, each.evidence_sha256, peak, environment)


def of_play(state: Path, environment: Environment, engine: str | None) -> Proof:
    header, planned = replay.read_header(state), environment.engine
    if header is None or header.config.plan_sha256:
        raise SilqError(f"{state} is not the --state of `silqctl play`")
    if not planned or (header.engine.fingerprint, header.protocol) != (
        planned.fingerprint,
        environment.protocol,
    ):
        raise SilqError(f"{state} was played on another engine or protocol than this plan")
    snapshot = replay.verify(state, engine_for(planned.kind, engine))
    if not any(trial.depth for trial in snapshot.trials):
        raise SilqError(f"no game in {state} got past character creation")
    return Proof(
        kind="DirectPlay",
        environment_sha256=sha256(environment),
        evidence_sha256=snapshot.journal_head,
        source=f"a journal of {snapshot.keys_played} keys, replayed exactly",
    )
