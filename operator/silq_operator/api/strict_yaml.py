"""Turns YAML into values as kubectl does, but refuses what is legal YAML and almost surely a mistake.

PyYAML parses the text. Its own conversion is not used, since it reads `1:30` as 90 and `1e5` as text.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from silq_operator.api.base import Json

_MAX_VALUES = 100_000
_UNQUOTED = "?"
_YAML_TAGS = "tag:yaml.org,2002:"
_WORDS = {
    spelling: value
    for words, value in {"y yes true on": True, "n no false off": False, "null ~": None}.items()
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
_WHOLE = re.compile(r"[-+]?[0-9][0-9_]*")
_DECIMAL = re.compile(r"[-+]?(\.[0-9]+|[0-9][0-9_]*(\.[0-9]*)?)(?P<exponent>[eE][-+]?[0-9]{1,2})?")
_OTHER_BASE = re.compile(r"[-+]?0([0-9_]+|[xX][0-9a-fA-F_]+|[oO][0-7_]+|[bB][01_]+)")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{2}0")
SEPARATOR_RULE = "write a number without separators, and decimals with a point"


class _Parser(yaml.BaseLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and implicit[0]:
            return _UNQUOTED
        return super().resolve(kind, value, implicit)


def documents(data: bytes) -> Iterator[Node]:
    """Yields the documents of a file that are not empty."""
    return (node for node in yaml.compose_all(data, _Parser) if not _is_blank(node))


def field(node: Node, name: str) -> Node | None:
    """Finds a field without converting the rest, which may belong to a resource that is not ours."""
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((value for key, value in pairs if key.value == name), None)


def to_values(node: Node) -> Any:
    """Raises `yaml.MarkedYAMLError` at the first mistake."""
    return _Converter().convert(node, ())


class _Converter:
    def __init__(self) -> None:
        self._count = 0

    def convert(self, node: Node, path: tuple[str, ...]) -> Any:
        self._count += 1
        if self._count > _MAX_VALUES:
            raise ValueError(f"a manifest may hold at most {_MAX_VALUES:,} values, with aliases expanded")
        if (tag := node.tag.removeprefix(_YAML_TAGS)) not in (_UNQUOTED, "str", "seq", "map"):
            raise _mistake(
                node, f"remove the tag {tag[:40]!r}; a value's type follows from how it is written"
            )
        if isinstance(node, MappingNode):
            return self._mapping(node, path)
        if isinstance(node, SequenceNode):
            return [self.convert(each, path) for each in node.value]
        return _unquoted(node, path) if node.tag == _UNQUOTED else node.value

    def _mapping(self, node: MappingNode, path: tuple[str, ...]) -> Json:
        merged: Json = {}
        own: Json = {}
        for index, (key, value) in enumerate(node.value):
            if not isinstance(key, ScalarNode):
                raise _mistake(key, "a field's name must be text; is a template's {{ }} left unfilled?")
            if key.value == "<<":
                if index:
                    raise _mistake(key, "put `<<` first, or kubectl lets it override the fields before it")
                merged = self._merged(value, path)
            elif key.value in own:
                raise _mistake(key, f"{key.value[:40]!r} is set twice")
            else:
                if _is_blank(value):
                    _check_blank(key, node.value[index - 1] if index and node.flow_style else None, path)
                own[key.value] = self.convert(value, (*path, key.value))
        return merged | own

    def _merged(self, node: Node, path: tuple[str, ...]) -> Json:
        sources = [
            self.convert(each, path) for each in (node.value if isinstance(node, SequenceNode) else [node])
        ]
        if not all(isinstance(each, dict) for each in sources):
            raise _mistake(node, "`<<` must be followed by the alias of a mapping")
        return {key: value for each in reversed(sources) for key, value in each.items()}


def _check_blank(key: Node, before: tuple[Node, Node] | None, path: tuple[str, ...]) -> None:
    """Inside { }, YAML reads anything between two commas as the name of a field that has no value."""
    name = key.value[:40]
    if ":" in name:
        raise _mistake(key, f"{name!r} needs a space after its colon")
    if name[:1].isdigit() and before and isinstance(before[1], ScalarNode):
        whole = f"{before[1].value[:40]},{name}"
        raise _mistake(
            key, f"the comma in {whole!r} ends the value of {before[0].value[:40]!r}; {SEPARATOR_RULE}"
        )
    if path[:1] == ("spec",):
        raise _mistake(key, f"{name!r} has no value; write `name: value`, or remove it")


def _unquoted(node: Node, path: tuple[str, ...]) -> Any:
    text = node.value
    if not text or text in _WORDS:
        return _WORDS.get(text)
    if _OTHER_BASE.fullmatch(text):
        raise _mistake(node, f"the leading zero makes {text[:40]} a number in another base; remove it")
    if path and path[-1].endswith("USD") and _THOUSANDS.fullmatch(text):
        raise _mistake(
            node, f"{text} could be {float(text):g} or {text.replace('.', '')}; write one of those"
        )
    if _WHOLE.fullmatch(text):
        return int(text.replace("_", ""))
    if match := _DECIMAL.fullmatch(text):
        number = float(text.replace("_", ""))
        # 100.000 stays a decimal, so that a field of whole numbers refuses it and does not read 100.
        return int(number) if match["exponent"] and number.is_integer() else number
    return text


def _is_blank(node: Node) -> bool:
    return node.tag == _UNQUOTED and not node.value


def _mistake(node: Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(None, None, problem, node.start_mark)
