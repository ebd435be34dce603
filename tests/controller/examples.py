from silq_operator.api.base import API_VERSION
from silq_operator.api.experiment import Experiment
from silq_operator.api.session import Session
from silq_operator.controller.settings import Settings
from tests.study.examples import assignments, spec

SETTINGS = Settings.model_validate(
    {
        "namespace": "silq",
        "operatorLabels": {"app": "operator"},
        "priorityClass": "sessions",
        "evidenceSize": "1Gi",
        "game": {"cpu": "250m", "memory": "512Mi"},
        "runner": {"cpu": "250m", "memory": "512Mi"},
        "quota": {"sessions": 3, "cpu": "4", "memory": "8Gi"},
        "providerEgress": [],
    }
)
SPEC = spec(review="Waived", credentials={"secretName": "keys"})
ASSIGNMENT = assignments(SPEC)[0]
EXPERIMENT = Experiment.model_validate(
    {"apiVersion": API_VERSION, "kind": "Experiment", "metadata": {"name": "x", "uid": "e-1"}, "spec": SPEC}
)


def session(uid="s-1", annotations=None, **status):
    metadata = {"name": ASSIGNMENT.name, "uid": uid, "annotations": annotations or {}}
    return Session.model_validate(
        {
            "apiVersion": API_VERSION,
            "kind": "Session",
            "metadata": metadata,
            "spec": ASSIGNMENT.spec,
            "status": status,
        }
    )
