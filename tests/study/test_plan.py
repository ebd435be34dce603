import json
import subprocess
import sys
from pathlib import Path

import pytest

from silq_operator.api.plan import Environment, Plan
from silq_operator.study.plan import freeze, plan_sha256
from tests.study.examples import ENVIRONMENT, HOSTING, A, B, assignments, spec

MANIFESTS = Path(__file__).parents[2] / "manifests"


def hashed(environment=ENVIRONMENT, **fields):
    return plan_sha256(freeze(spec(**fields), environment))


@pytest.mark.parametrize(
    "fields",
    [
        {"arms": [B, A]},
        {"arms": [A | {"schedule": {"scored": 1}}, B]},
        {"limits": {"gameTime": "120m"}},
        {"agent": {"cpu": "1000m", "memory": "2048Mi"}},
        {"parallelism": 9, "suspend": True, "readiness": {"planSha256": "0" * 64}},
    ],
)
def test_what_cannot_affect_a_result_leaves_the_hash_alone(fields):
    assert hashed(**fields) == hashed()


@pytest.mark.parametrize(
    "fields",
    [
        {"bundles": 2},
        {"review": "Waived"},
        {"schedule": {"practice": 1}},
        {"limits": {"keysPerGame": 5}},
        {"agent": {"processes": 64}},
        {"arms": [A | {"reasoningEffort": "high"}, B]},
    ],
)
def test_each_term_is_in_the_hash(fields):
    assert hashed(**fields) != hashed()


@pytest.mark.parametrize("field", Environment.model_fields)
def test_each_part_of_the_environment_is_in_the_hash(field):
    whole = ENVIRONMENT.model_copy(update={"hosting": HOSTING})
    other = "3" * 64 if isinstance(getattr(whole, field), str) else None
    assert hashed(whole.model_copy(update={field: other})) != hashed(whole)


def test_a_stored_plan_keeps_its_hash():
    """The file is from the first release, with whole numbers as the API server writes them."""
    stored = json.loads(Path(__file__).with_name("stored-plan-1.json").read_text())
    assert plan_sha256(Plan.model_validate(stored["plan"])) == stored["planSha256"]


def test_arms_share_bundles_and_launch_bundle_by_bundle():
    made = assignments(spec(bundles=2, arms=[B | {"schedule": {"practice": 3}}, A]))
    assert [each.name for each in made] == ["x-a-1", "x-b-1", "x-a-2", "x-b-2"]
    assert made[0].seed_commitment == made[1].seed_commitment != made[2].seed_commitment
    assert [each.config.games for each in made] == [1, 4, 1, 4]


def silqctl_plan(*arguments, home):
    command = [Path(sys.executable).with_name("silqctl"), "plan", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env={"XDG_DATA_HOME": str(home)})


def test_silqctl_prints_a_plan_and_its_hash(tmp_path):
    printed = json.loads(silqctl_plan(MANIFESTS / "quickstart.yaml", home=tmp_path).stdout)
    assert printed["planSha256"] == plan_sha256(Plan.model_validate(printed["plan"]))
    assert list(printed["unresolved"]) == ["images"]


def test_silqctl_says_when_it_cannot_resolve_the_engine(tmp_path):
    printed = json.loads(silqctl_plan(MANIFESTS / "baseline.yaml", home=tmp_path).stdout)
    assert "no Sil-Q is registered" in printed["unresolved"]["engine"]


def test_the_drill_cannot_stand_in_for_sil_q(tmp_path):
    done = silqctl_plan(MANIFESTS / "baseline.yaml", "--engine", "drill", home=tmp_path)
    assert done.returncode == 1
    assert "asks for the engine sil-q" in done.stderr
