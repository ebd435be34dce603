from silq_operator.api.base import API_VERSION
from silq_operator.api.experiment import Experiment, ExperimentStatus
from silq_operator.api.review import SessionReview
from silq_operator.api.session import Session
from silq_operator.controller.settings import Settings
from silq_operator.study import from_resources
from silq_operator.study.plan import freeze, plan_sha256
from tests.study.examples import ENVIRONMENT, A, assignments, spec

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
EVIDENCE = "e" * 64


def planned(metadata=(), pricing=None, environment=ENVIRONMENT, **fields):
    """An Experiment whose plan is frozen. Each field goes to its status, or else to its spec."""
    status = {name: fields.pop(name) for name in ExperimentStatus.model_fields if name in fields}
    terms = spec(**{"review": "Waived", "arms": [A | {"pricing": pricing}]} | fields)
    plan = freeze(terms, environment)
    frozen = ExperimentStatus(plan=plan, plan_sha256=plan_sha256(plan), seed_commitments=["0" * 64], **status)
    metadata = EXPERIMENT.metadata.model_copy(update=dict(metadata))
    return EXPERIMENT.model_copy(update={"metadata": metadata, "spec": terms, "status": frozen})


def session(uid="s-1", annotations=None, **status):
    metadata = {
        "name": ASSIGNMENT.name,
        "uid": uid,
        "annotations": annotations or {},
        "ownerReferences": [{"uid": "e-1"}],
    }
    return Session.model_validate(
        {
            "apiVersion": API_VERSION,
            "kind": "Session",
            "metadata": metadata,
            "spec": ASSIGNMENT.spec,
            "status": status,
        }
    )


def audited(state="Admitted", code="ReviewWaived", *reviews, spend=0.0, wins=1):
    finding = {"code": "BoundaryFlag", "fatal": False, "message": "flagged"}
    return session(
        phase="Completed",
        progress={"games": "1/1", "wins": wins, "bestDepth": 50},
        admission={"state": state, "reasons": [{"code": code, "message": ""}]},
        audit={"evidenceSha256": EVIDENCE, "findings": [finding], "spend": {"atLeastUSD": spend}},
    ).model_copy(update={"reviews": list(reviews)})


def state_of(experiment, *sessions, **options):
    return from_resources.state_of(experiment, sessions, **options)


def review(verdict, *findings):
    by = {"reviewer": "r", "reviewer_kind": "Person", "notes": "n", "at": "2027-01-01T00:00:00Z"}
    return SessionReview(verdict=verdict, findings=list(findings), evidence_sha256=EVIDENCE, **by)
