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
    """It has no owner: a paid run outlives the deletion of everything else."""
    labels = names.session_labels(session) | {names.EVIDENCE: session.metadata.uid}
    metadata = {
        "name": evidence_name(experiment, session),
        "labels": labels,
        "annotations": {names.PLACEMENT: json.dumps(settings.placement)},
    }
    return _claim(metadata, settings.evidence_size, settings)


def workspace_name(session: Session) -> str:
    return names.child_name(session, "workspace")


def workspace(session: Session, settings: Settings) -> Json:
    return _claim(names.session_child(session, "workspace"), session.spec.agent.workspace, settings)


def _claim(metadata: Json, size: str, settings: Settings) -> Json:
    spec: Json = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    if settings.storage_class:
        spec["storageClassName"] = settings.storage_class
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec}
