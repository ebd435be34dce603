"""A study on a cluster. The operator checks again each request that this writes."""

import base64
from collections.abc import Callable, Iterable, Sequence, Set
from pathlib import Path

from silq_game.errors import SilqError
from silq_operator.api.base import ACKNOWLEDGED, REPLACE, SELF_TEST, STOP
from silq_operator.api.experiment import REVEALED, Experiment, Notice, Replacement
from silq_operator.api.plan import Environment
from silq_operator.api.readiness import Proof, Readiness
from silq_operator.api.review import SessionReview
from silq_operator.api.session import Admission, Session
from silq_operator.backends.cluster import copies, resources
from silq_operator.backends.cluster.claims import WORKSPACE_MEBIBYTES, Claims
from silq_operator.backends.cluster.client import Cluster
from silq_operator.backends.files import StudyFiles
from silq_operator.backends.study import Replays, Study, T
from silq_operator.controller.kube import KubeError
from silq_operator.controller.specs import names
from silq_operator.evidence.credentials import secrets_in
from silq_operator.study import from_resources
from silq_operator.study.admission import Verdict
from silq_operator.study.report import GateRecord
from silq_operator.study.state import StudyState


class ClusterStudy(Study):
    launcher = "the operator"
    reviewer_option = ""
    remedies = {
        "Development": "get a session of that model admitted here, and pass --development EXPERIMENT",
        "Resources": "pass such an Experiment as --development, or raise agent.memory in a new plan",
        "Production": "run `helm test`, and pass the namespace of its Experiment as --production NAMESPACE",
    }
    _last: resources.Resources
    """What was last read. A change is saved only if the Experiment is still as it was then."""

    def __init__(self, cluster: Cluster, name: str) -> None:
        self._cluster, self._name = cluster, name
        self.address = f"{name} -n {cluster.namespace}"

    def read(self, *, games: bool = True, only: str | None = None) -> StudyState:
        self._last = resources.read(self._cluster, self._name, games)
        return self._last.state

    def change(self, decide: Callable[[StudyState], T]) -> T:
        def attempt() -> T:
            if (state := self.read(games=False)).closed:
                raise SilqError(f"the Experiment {self._name} has been deleted, and can only be read")
            return decide(state)

        return _retrying_conflicts(attempt)

    def save_readiness(self, record: Readiness, gates: Sequence[GateRecord] = ()) -> None:
        self._cluster.amend(self._last.experiment, {"spec": {"readiness": record.wire()}})

    def save_replacement(self, granted: Replacement) -> None:
        if self._last.state.session(granted.replaces).report.deleted:
            self._add_to_annotation(REPLACE, [granted.replaces])
        else:
            self._cluster.patch("Session", granted.replaces, {"metadata": {"annotations": {REPLACE: "true"}}})

    def save_acknowledged(self, notices: Sequence[Notice]) -> None:
        self._add_to_annotation(ACKNOWLEDGED, (each.id for each in notices))

    def save_revealed(self, bundles: Set[int]) -> None:
        self._add_to_annotation(REVEALED, map(str, bundles))

    def add_review(
        self, session: str, reviewer: str | None, write: Callable[[Verdict, str], SessionReview]
    ) -> Admission:
        username = reviewer or self._cluster.username()

        def attempt() -> Admission:
            found = self._cluster.get(Session, session)
            if not found or found.spec.experiment != self._name:
                where = f"in the namespace {self._cluster.namespace}"
                raise SilqError(f"the Experiment {self._name} has no Session {session} {where}")
            reviews = [*found.reviews, write(from_resources.session_of(found).require_verdict(), username)]
            self._cluster.amend(found, {"reviews": [each.wire() for each in reviews]})
            return from_resources.admission_of(found.model_copy(update={"reviews": reviews}))

        return _retrying_conflicts(attempt)

    def stop(self) -> list[str]:
        """The name may also be that of one Session."""
        cluster, name = self._cluster, self._name
        if cluster.get(Experiment, name):
            # A launch is saved only onto the version that it was decided from, so none can follow this.
            suspended = cluster.patch("Experiment", name, {"spec": {"suspend": True}})
            launches = Experiment.model_validate(suspended).status.launches
            own = cluster.select(Session, {names.EXPERIMENT: name})
            sessions = [each for each in own if each.metadata.name in launches]
        elif found := cluster.get(Session, name):
            sessions = [found]
        else:
            raise SilqError(f"there is no Experiment or Session {name} in the namespace {cluster.namespace}")
        running = [each.metadata.name for each in sessions if not each.status.finished]
        for each in running:
            cluster.patch("Session", each, {"metadata": {"annotations": {STOP: "true"}}})
        return running

    def sibling(self, name: str) -> Study:
        return ClusterStudy(self._cluster, name)

    def current_proofs(self, state: StudyState, production: str | None) -> list[Proof]:
        record, environment = state.readiness, state.plan.environment
        namespaces = {self._cluster.namespace, *(each.namespace for each in record.proofs if each.namespace)}
        shown = [proof for each in namespaces for proof in self._proofs_in(each, environment, {})]
        proofs = from_resources.verified_proofs(record, shown).proofs
        if not production:
            return proofs
        for each in self._proofs_in(production, environment, {SELF_TEST: "true"}):
            if each.kind == "Production":
                return [*proofs, each]
        raise SilqError(f"no `helm test` has passed in the namespace {production} with this plan's images")

    def fetch_evidence(self, state: StudyState, sessions: Sequence[str]) -> tuple[StudyState, StudyFiles]:
        return self._cluster.run(copies.evidence(self._claims(), state, sessions))

    def fetch_replays(self, state: StudyState, bundles: Set[int]) -> Replays:
        return self._cluster.run(copies.replays(self._claims(), state, bundles))

    def fetch_workspace(self, state: StudyState, session: str, target: Path) -> str:
        whole = self._cluster.run(self._claims().copy_workspace(state.session(session), target))
        return f"{target / 'home'}" + ("" if whole else f", as far as its first {WORKSPACE_MEBIBYTES} MiB")

    def secrets(self, sessions: Sequence[str]) -> dict[str, str]:
        def read(name: str) -> dict[str, str]:
            data = (self._cluster.run(self._cluster.kube.get("Secret", name)) or {}).get("data", {})
            return {key: base64.b64decode(value).decode(errors="replace") for key, value in data.items()}

        credentials = self._last.experiment.spec.credentials
        return (secrets_in(read(credentials.secret_name)) if credentials else {}) | {
            f"the {key} token of {name}": token
            for name in sessions
            for key, token in read(names.part_name(name, "tokens")).items()
            if key != "public"
        }

    def _claims(self) -> Claims:
        return Claims(self._cluster.kube, self._last.experiment)

    def _add_to_annotation(self, annotation: str, values: Iterable[str]) -> None:
        experiment = self._last.experiment
        listed = ",".join(sorted(experiment.listed(annotation).union(values)))
        self._cluster.amend(experiment, {"metadata": {"annotations": {annotation: listed}}})

    def _proofs_in(self, namespace: str, environment: Environment, labels: dict[str, str]) -> list[Proof]:
        there = self._cluster.in_namespace(namespace)
        return from_resources.proofs_in(there.select(Experiment, labels), there.select(Session), environment)


def _retrying_conflicts(attempt: Callable[[], T]) -> T:
    while True:
        try:
            return attempt()
        except KubeError as error:
            if error.status != 409:
                raise
