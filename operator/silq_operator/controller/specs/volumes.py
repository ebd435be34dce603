"""A session's two claims."""

import json

from silq_operator.api.base import Json
from silq_operator.api.experiment import Experiment
from silq_operator.api.session import Session
from silq_operator.controller.settings import Settings
from silq_operator.controller.specs import names


def evidence_name(experiment: Experiment, session: Session) -> str:
    """With the UID, so that an Experiment applied again never adopts old evidence."""
    return names.child_name(session, f"evidence-{experiment.metadata.uid}")


def evidence(experiment: Experiment, session: Session, settings: Settings) -> Json:
    return _claim(evidence_name(experiment, session), session, settings.evidence_size, settings)


def workspace_name(experiment: Experiment, session: Session) -> str:
    """Under a plan of the first release, which has no `hosting`, claims are in use under the bare name."""
    plan = experiment.status.plan
    suffix = f"-{experiment.metadata.uid}" if plan and plan.environment.hosting else ""
    return names.child_name(session, f"workspace{suffix}")


def workspace(experiment: Experiment, session: Session, settings: Settings) -> Json:
    """It is kept as it is, since no pod could be sure to mount it beside the evidence and copy it there."""
    claim = _claim(workspace_name(experiment, session), session, session.spec.agent.workspace, settings)
    bare = names.session_child(session, "workspace")
    # That name would be in the way of an Experiment that is applied again, so it goes with its Session.
    return claim | {"metadata": bare} if claim["metadata"]["name"] == bare["name"] else claim


def _claim(name: str, session: Session, size: str, settings: Settings) -> Json:
    """It has no owner: a paid run outlives the deletion of everything else."""
    metadata = {
        "name": name,
        "labels": names.session_labels(session) | {names.EVIDENCE: session.metadata.uid},
        "annotations": {names.PLACEMENT: json.dumps(settings.placement)},
    }
    spec: Json = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    if settings.storage_class:
        spec["storageClassName"] = settings.storage_class
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec}
