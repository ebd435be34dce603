"""The frozen plan: everything that can affect a result, and its hash."""

from silq_operator.api.design import Design
from silq_operator.api.experiment import ExperimentSpec
from silq_operator.api.plan import Environment, Plan
from silq_operator.study.digest import sha256


def freeze(spec: ExperimentSpec, environment: Environment) -> Plan:
    """Specs that mean the same give the same plan."""
    arms = [
        arm.model_copy(update={"schedule": arm.schedule or spec.schedule})
        for arm in sorted(spec.arms, key=lambda arm: arm.name)
    ]
    frozen = {name: getattr(spec, name) for name in Design.model_fields}
    return Plan(design=Design.model_validate(frozen | {"arms": arms}), environment=environment)


def plan_sha256(plan: Plan) -> str:
    return sha256(plan)
