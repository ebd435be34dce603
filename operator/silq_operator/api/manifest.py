"""Reads an Experiment from a file, with the verdict that `kubectl apply` would give."""

import json
from collections import Counter
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from silq_game.errors import SilqError
from silq_operator.api.experiment import NAME_PATTERN, NAME_RULE, Experiment
from silq_operator.api.units import PATTERN_RULES

MAX_BYTES = 1 << 20
_MAX_VALUES = 100_000
_PATTERN_RULES = PATTERN_RULES | {NAME_PATTERN: NAME_RULE}


class ManifestError(SilqError):
    """A file does not hold exactly one valid Experiment."""


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """PyYAML would let the second of two equal keys win in silence."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"{key.value!r} is set twice", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def load_experiment(path: Path) -> Experiment:
    """The one Experiment in a YAML or JSON file. Documents of other kinds, such as a Secret, are skipped."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        return _parse(data)
    except ValidationError as error:
        raise ManifestError(f"{path}: {'; '.join(map(_explain, error.errors()))}") from None
    except yaml.MarkedYAMLError as error:
        line = f" line {error.problem_mark.line + 1}:" if error.problem_mark else ""
        raise ManifestError(f"{path}:{line} {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ManifestError(f"{path}: {' '.join(str(error).split())}") from None


def _parse(data: bytes) -> Experiment:
    if len(data) > MAX_BYTES:
        raise ValueError("a manifest may be at most 1 MiB")
    try:
        documents = [json.loads(data, object_pairs_hook=_each_once)]  # JSON with tabs is not YAML
    except (json.JSONDecodeError, UnicodeDecodeError):
        documents = list(yaml.load_all(data, _Loader))
    kinds = [each.get("kind") if isinstance(each, dict) else None for each in documents]
    found = [each for each, kind in zip(documents, kinds, strict=True) if kind == "Experiment"]
    if len(found) != 1:
        other = next((f"; one has the kind {kind[:40]!r}" for kind in kinds if isinstance(kind, str)), "")
        raise ValueError(
            f"expected one document with `kind: Experiment`, found {len(found)}{'' if found else other}"
        )
    document = _without_nulls(found[0])
    document.pop("status", None)
    return Experiment.model_validate(document, by_name=False)


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"{key!r} is set twice")
    return dict(pairs)


def _without_nulls(document: Any) -> Any:
    """The API server reads a null as an absent field."""
    visited = 0

    def prune(value: Any) -> Any:
        nonlocal visited
        if (visited := visited + 1) > _MAX_VALUES:
            raise ValueError(f"a manifest may hold at most {_MAX_VALUES:,} values, with aliases expanded")
        if isinstance(value, dict):
            return {key: prune(each) for key, each in value.items() if each is not None}
        return [prune(each) for each in value] if isinstance(value, list) else value

    return prune(document)


def _explain(error: ErrorDetails) -> str:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
    message = _PATTERN_RULES.get(error.get("ctx", {}).get("pattern", ""), error["msg"])
    if error["type"] == "extra_forbidden":
        message = "unknown field"
    return f"{json.dumps(path[1:])[1:-1]}: {message.removeprefix('Value error, ')}"
