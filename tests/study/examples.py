from silq_operator.api.experiment import ExperimentSpec
from silq_operator.api.plan import Environment, Hosting, Image, Images
from silq_operator.api.terms import Engine
from silq_operator.study.assignment import assign
from silq_operator.study.plan import freeze, plan_sha256

IMAGES = Images(
    silq=Image(reference="silq:1", digest="sha256:aa"), agent=Image(reference="agent:1", digest="sha256:bb")
)
ENVIRONMENT = Environment(
    engine=Engine(kind="drill", fingerprint="f"),
    images=IMAGES,
    guide_sha256="1" * 64,
    prompt_sha256="2" * 64,
    protocol="p",
)
HOSTING = Hosting(runtime_class_name="gvisor", game_cpu="1", runner_cpu="1", base_urls_sha256="3" * 64)
A, B = {"name": "a", "model": "silq/explorer"}, {"name": "b", "model": "silq/random"}


def spec(**fields):
    return ExperimentSpec.model_validate({"engine": "drill", "arms": [A, B]} | fields)


def assignments(spec):
    plan = freeze(spec, ENVIRONMENT)
    return assign("x", plan, plan_sha256(plan), [f"{bundle:064x}" for bundle in range(spec.bundles)])
