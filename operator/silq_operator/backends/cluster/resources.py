"""Reads an Experiment with its Sessions and Trials or, once it is deleted, the operator's records of them."""

import time

from silq_game.errors import SilqError
from silq_operator.api.experiment import Experiment
from silq_operator.api.session import Session
from silq_operator.api.trial import Trial
from silq_operator.backends.cluster.client import Cluster, select
from silq_operator.controller.kube import Namespace
from silq_operator.controller.records import RECORD_OF, STUDY, Record
from silq_operator.controller.specs import names
from silq_operator.study.from_resources import state_of
from silq_operator.study.projection import seconds_of
from silq_operator.study.state import StudyState

_PLANNING_SECONDS = 60


async def read_live(kube: Namespace, experiment: Experiment, games: bool = True) -> StudyState:
    own = {names.EXPERIMENT: experiment.metadata.name}
    sessions = await select(kube, Session, own)
    return state_of(experiment, sessions, await select(kube, Trial, own) if games else None)


def read(cluster: Cluster, name: str, games: bool) -> tuple[Experiment, StudyState]:
    """`name` may end in the first 8 digits of a UID, to tell apart Experiments that have had one name."""
    experiment = _planned(cluster, name)
    if experiment and not experiment.metadata.deletion_timestamp:
        return experiment, cluster.run(read_live(cluster.kube, experiment, games))
    label = {STUDY: _record_label(cluster, name)}
    records = [Record.read(each) for each in cluster.run(cluster.kube.select("ConfigMap", label))]
    experiment = next(each.experiment for each in records if each.experiment)
    sessions = [each.session for each in records if each.session]
    trials = [trial for each in records for trial in each.trials]
    return experiment, state_of(experiment, sessions, trials, deleted=True)


def _planned(cluster: Cluster, name: str) -> Experiment | None:
    """Gives the operator a moment to freeze the plan of an Experiment that has just been applied."""
    started = time.time()
    while (found := cluster.get(Experiment, name)) and not found.status.conditions:
        created = seconds_of(found.metadata.wire()["creationTimestamp"])
        if time.time() > min(started, created) + _PLANNING_SECONDS:
            break
        time.sleep(0.2)
    return found


def _record_label(cluster: Cluster, name: str) -> str:
    heads = [
        each["metadata"]
        for label in (names.EXPERIMENT, STUDY)
        for each in cluster.run(cluster.kube.select("ConfigMap", {label: name, RECORD_OF: "Experiment"}))
    ]
    if not heads:
        raise SilqError(
            f"there is no Experiment {name} in the namespace {cluster.namespace}, nor a record of one"
        )
    if len(heads) > 1:
        choices = ", ".join(f"{each['labels'][STUDY]} (of {each['creationTimestamp']})" for each in heads)
        raise SilqError(f"several Experiments have had the name {name}; choose from {choices}")
    return str(heads[0]["labels"][STUDY])
