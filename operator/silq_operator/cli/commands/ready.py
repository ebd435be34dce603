"""`silqctl ready`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import EngineOption, NamespaceOption, StudyArgument
from silq_operator.cli.output import say

app = typer.Typer()
_REMEDIES = {
    "DirectPlay": "play into the dungeon with `silqctl play --state DIR`, and pass --play DIR",
    "Prices": "add `pricing` to the arm, which makes a new plan",
    "ScoredTime": "pass --accept-no-scored-time, or raise limits.sessionTime in a new plan",
}


@app.command()
def ready(
    run: StudyArgument,
    development: Annotated[
        list[str] | None, typer.Option(metavar="DIR|EXPERIMENT", help="Has an admitted session of a model.")
    ] = None,
    play: Annotated[Path | None, typer.Option(metavar="DIR", help="The --state of `silqctl play`.")] = None,
    production: Annotated[
        str | None, typer.Option(metavar="NAMESPACE", help="On a cluster, where `helm test` left its result.")
    ] = None,
    accept_no_scored_time: Annotated[
        bool, typer.Option("--accept-no-scored-time", help="Practice may use up the whole session.")
    ] = False,
    engine: EngineOption = None,
    namespace: NamespaceOption = None,
) -> None:
    """Add evidence to a Research plan's readiness record; say what is missing."""
    from silq_operator.backends.opening import open_study
    from silq_operator.cli.direct_play import direct_play_proof
    from silq_operator.study import readiness
    from silq_operator.study.state import StudyState

    def record(state: StudyState) -> bool:
        kept = state.readiness.model_copy(update={"proofs": study.current_proofs(state, production)})
        study.save_readiness(saved := readiness.extended(kept, proofs, accept_no_scored_time))
        gaps, remedies = list(readiness.gaps(state, saved)), {**_REMEDIES, **study.remedies}
        say(f"have     {proof.kind}: {proof.source}" for proof in saved.proofs)
        say(f"missing  {gap.kind}: {gap.message}; {remedies[gap.kind]}" for gap in gaps)
        say([f"Plan {saved.plan_sha256} is {'not ready' if gaps else 'ready'}."])
        return not gaps

    with open_study(run, namespace) as study:
        environment = study.read(games=False).plan.environment
        proofs = [direct_play_proof(play, environment, engine)] if play else []
        for each in development or []:
            proofs += readiness.development_proofs(study.sibling(each).read(games=False), environment)
        raise typer.Exit(int(not study.change(record)))
