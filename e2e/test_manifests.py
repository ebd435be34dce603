"""A typed manifest means the same to a cluster as to `silqctl`. These tests need only an API server."""

import json

import pytest

from e2e.kubectl import Refused
from silq_operator.api.experiment import Experiment
from silq_operator.api.manifest import load_experiment
from tests.api.manifests import MISTYPED, READ_ALIKE, typed

WAYS = [("apply",), ("apply", "--server-side"), ("create",)]


def submit(kubectl, way, text):
    return kubectl(*way, "--filename", "-", "--dry-run=server", "--output", "json", stdin=text)


def test_a_cluster_reads_what_silqctl_reads(kubectl, tmp_path):
    for lines in READ_ALIKE:
        (path := tmp_path / "manifest.yaml").write_text(typed(lines))
        stored = Experiment.model_validate_json(submit(kubectl, ["apply"], typed(lines)))
        assert stored.spec == load_experiment(path).spec, lines


@pytest.mark.parametrize("way", WAYS, ids=" ".join)
def test_a_cluster_refuses_a_slip_and_names_it(kubectl, way):
    for lines, (_, words) in MISTYPED.items():
        with pytest.raises(Refused, match=rf"(?<![\w-]){words}\b"):
            submit(kubectl, way, typed(lines))


def test_a_slip_in_an_update_is_refused_and_what_kubectl_prints_is_a_manifest(kubectl, tmp_path):
    (path := tmp_path / "manifest.yaml").write_text(held := typed("suspend: true"))
    kubectl("apply", "--filename", path)
    wanted = load_experiment(path).spec
    with pytest.raises(Refused, match="costUSD:200 with no value"):
        kubectl("apply", "--filename", "-", stdin=held + "  limits: {costUSD:200}\n")
    for output in ("yaml", "json"):
        path.write_text(kubectl("get", "experiments", "--output", output, "--show-managed-fields"))
        assert load_experiment(path).spec == wanted
    assert json.loads(path.read_text())["kind"] == "List"
