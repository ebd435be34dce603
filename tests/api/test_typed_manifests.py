"""A manifest that someone typed means what they meant, or is refused with the cause."""

import json
import re
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from silq_operator.api.document import as_given
from silq_operator.api.manifest import ManifestError, load_experiment
from tests.api.manifests import MISTYPED, MISTYPED_UNSEEN_BY_A_CLUSTER, READ_ALIKE, manifest, typed

REFUSED = {lines: words for lines, (words, _) in MISTYPED.items()} | MISTYPED_UNSEEN_BY_A_CLUSTER
SEEDED = settings(derandomize=True, deadline=None, max_examples=300)
SPEC = {
    "bundles": 12,
    "limits": {"gameTime": "30m", "keysPerGame": 25_000, "costUSD": 1500.5},
    "arms": [{"name": "a", "model": "a/b", "reasoningEffort": "high"}],
}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("typed") / "manifest.yaml"

    def load(text):
        path.write_text(text)
        return load_experiment(path)

    return load


@pytest.mark.parametrize("lines", READ_ALIKE)
def test_a_value_is_read_as_it_was_meant(load, lines):
    assert as_given(load(typed(lines)).spec) == manifest(**READ_ALIKE[lines])["spec"]


@pytest.mark.parametrize("lines", REFUSED)
def test_a_slip_is_refused_with_its_cause(load, lines):
    with pytest.raises(ManifestError, match=re.escape(REFUSED[lines])):
        load(typed(lines))


@pytest.mark.parametrize(
    ("metadata", "words"),
    [
        ("{name: example, namespace:studies}", "needs a space after its colon"),
        ("{name: example, limits: {costUSD: 5}}", "metadata.limits: unknown field"),
    ],
)
def test_a_slip_in_metadata_is_refused(load, metadata, words):
    with pytest.raises(ManifestError, match=words):
        load(typed("bundles: 1").replace("{name: example}", metadata))


@pytest.mark.parametrize("write", [yaml.safe_dump, json.dumps])
def test_a_list_as_kubectl_prints_it_gives_its_one_experiment(load, write):
    stored = manifest(**SPEC) | {"status": {"phase": "Running"}}
    stored["metadata"] |= {"creationTimestamp": "2027-01-02T03:04:05Z", "generation": 1, "labels": None}

    def listed(*items):
        return write(
            {"apiVersion": "v1", "kind": "List", "items": items, "metadata": {"resourceVersion": ""}}
        )

    assert as_given(load(listed({"kind": "Session"}, stored)).spec) == SPEC
    for count in (0, 2):
        with pytest.raises(ManifestError, match=f"found {count}"):
            load(listed(*[stored] * count))


def test_another_resource_in_the_file_may_use_all_of_yaml(load):
    assert (
        load(
            "kind: Pod\nspec: {mode: 0400, data: !!binary eA==, empty}\n---\n" + typed("bundles: 3")
        ).spec.bundles
        == 3
    )


@SEEDED
@given(st.data(), st.sampled_from([True, False, None]))
def test_a_missing_space_or_a_stray_separator_never_changes_the_meaning(load, data, flow):
    text = yaml.safe_dump(manifest(**SPEC), default_flow_style=flow, width=1000)
    slips = [(each.span(), ":") for each in re.finditer(": ", text)]
    slips += [(each.span(), " ") for each in re.finditer("[:,] ", text)]
    slips += [(each.span(), mark) for each in re.finditer(r"(?<=\d)(?=\d)", text) for mark in ",' :_"]
    slips += [(each.span(), "0") for each in re.finditer(r"(?<= )(?=\d)", text)]
    for (start, end), mark in sorted(
        data.draw(st.lists(st.sampled_from(slips), min_size=1, max_size=2, unique_by=lambda slip: slip[0]))
    )[::-1]:
        text = text[:start] + mark + text[end:]
    with suppress(ManifestError):
        assert as_given(load(text).spec) == SPEC


@SEEDED
@given(st.data())
def test_any_damage_is_read_or_refused_in_one_line(load, data):
    text = yaml.safe_dump(manifest(**SPEC), default_flow_style=None)
    pieces = st.sampled_from(
        [*"{}[],:?&*!|>'\"#%-\n\t 0.", "&a ", "*a ", "<<: ", "!!set ", "!!map ", "!!str ", "\n---\n", "null"]
    )
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(pieces) + text[at + data.draw(st.integers(0, 4)) :]
    try:
        outcome = load(text).kind
    except ManifestError as error:
        outcome = "refused" if "\n" not in str(error) else str(error)
    assert outcome in ("Experiment", "refused")
