import json
import re
from pathlib import Path

import pytest

from silq_operator.api.manifest import MAX_BYTES, ManifestError, load_experiment
from tests.api.manifests import INVALID, VALID

MANIFESTS = Path(__file__).parents[2] / "manifests"
CLEAN = (MANIFESTS / "baseline.yaml").read_text()


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "manifest"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_experiment(path)

    return load


@pytest.mark.parametrize("case", VALID)
def test_a_valid_manifest_loads(load, case):
    assert load(json.dumps(VALID[case])).metadata.name == VALID[case]["metadata"]["name"]


@pytest.mark.parametrize("case", INVALID)
def test_a_mistake_is_named(load, case):
    document, words = INVALID[case]
    with pytest.raises(ManifestError, match=re.escape(words)):
        load(json.dumps(document))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"---\nkind: Secret\n---\n{text}\n---\n",
        lambda text: text.replace("gameTime: 5m", "gameTime: 300s"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(load, save):
    assert load(save(CLEAN)) == load(CLEAN)


def test_json_with_tabs_and_a_byte_order_mark_means_the_same(load):
    assert load(json.dumps(load(CLEAN).wire(), indent="\t").encode("utf-8-sig")) == load(CLEAN)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "found 0"),
        (f"{CLEAN}---\n{CLEAN}", "found 2"),
        (CLEAN + "  bundles: 7\n", "'bundles' is set twice"),
        ('{"spec": {"bundles": 1, "bundles": 7}}', "'bundles' is set twice"),
        ("[]", "expected an object with a `kind`"),
        ("kind: experiment", "one has the kind 'experiment'"),
        ("spec: [", "line 1"),
        (CLEAN.replace("kind: ", "kind:\N{NO-BREAK SPACE}"), "no-break space"),
        (b"\xff\x00\x01", "unacceptable character"),
        ("#" * (MAX_BYTES + 1), "at most 1 MiB"),
        ("kind: Experiment\nspec: &a [*a]", "recursion"),
        (
            "kind: Experiment\na0: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "aliases expanded",
        ),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_file_that_is_no_manifest_is_refused_in_one_line(load, content, words):
    with pytest.raises(ManifestError, match=words) as refusal:
        load(content)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("path", sorted(MANIFESTS.glob("*.yaml")), ids=lambda path: path.name)
def test_each_shipped_manifest_is_named_after_its_file(path):
    assert load_experiment(path).metadata.name == path.stem
