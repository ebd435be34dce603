"""An Experiment with its Sessions and Trials or, once it has been deleted, the operator's records of them."""

from dataclasses import dataclass

from silq_game.errors import SilqError
from silq_operator.api.experiment import Experiment
from silq_operator.api.session import Session
from silq_operator.backends.cluster.cluster import Cluster, checked_name
from silq_operator.controller.records import RECORD_OF, STUDY, Record
from silq_operator.controller.specs import names
from silq_operator.site.report import Report
from silq_operator.site.resources import report_of
from silq_operator.study import deletion


@dataclass(frozen=True)
class Study:
    experiment: Experiment
    attempts: dict[str, Session]
    report: Report
    deleted: bool


async def read_study(cluster: Cluster, name: str) -> Study:
    """`name` may end in the first 8 digits of a UID, to tell apart Experiments that have had one name."""
    found = await cluster.kube.get("Experiment", checked_name(name))
    if live := bool(found and "deletionTimestamp" not in found["metadata"]):
        experiment = Experiment.model_validate(found)
        sessions, trials = await cluster.sessions(name), await cluster.trials(name)
    else:
        label = {STUDY: await _study_named(cluster, name)}
        records = [Record.read(each) for each in await cluster.kube.select("ConfigMap", label)]
        experiment = next(each.experiment for each in records if each.experiment)
        sessions = deletion.remains(experiment, [each.session for each in records if each.session])
        trials = [trial for each in records for trial in each.trials]
    report = report_of(experiment, sessions, trials)
    return Study(experiment, deletion.attempts(experiment, sessions), report, deleted=not live)


async def _study_named(cluster: Cluster, name: str) -> str:
    heads = [
        each["metadata"]
        for label in (names.EXPERIMENT, STUDY)
        for each in await cluster.kube.select("ConfigMap", {label: name, RECORD_OF: "Experiment"})
    ]
    if not heads:
        raise SilqError(
            f"there is no Experiment {name} in the namespace {cluster.kube.name}, nor a record of one"
        )
    if len(heads) > 1:
        choices = ", ".join(f"{each['labels'][STUDY]} (of {each['creationTimestamp']})" for each in heads)
        raise SilqError(f"several Experiments have had the name {name}; choose from {choices}")
    return str(heads[0]["labels"][STUDY])
