"""Durations and quantities. Each is kept in one spelling, so that equal budgets hash alike."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from silq_game import durations
from silq_operator.api.base import cel

_CPU = r"^([1-9][0-9]{0,5}m|[1-9][0-9]{0,2}|[0-9]{1,3}\.[0-9]{0,2}[1-9])$"
_CPU_RULE = 'must be a number of cores such as 2, "0.5" or 500m'
_SIZE = r"^[1-9][0-9]{0,5}(Mi|Gi)$"
_SIZE_RULE = "must be a size such as 512Mi or 2Gi"


def millicores(cpu: str) -> int:
    return int(cpu[:-1]) if cpu.endswith("m") else round(float(cpu) * 1000)


def mebibytes(size: str) -> int:
    return int(size[:-2]) * (1024 if size.endswith("Gi") else 1)


def _spell_duration(text: str) -> str:
    spelling = durations.format_duration(durations.parse_duration(text))
    if durations.parse_duration(text) >= 1000 * 3600:
        raise ValueError("must be under 1000h")
    return spelling


def _spell_cpu(text: str) -> str:
    cores, rest = divmod(millicores(text), 1000)
    return f"{millicores(text)}m" if rest else str(cores)


def _spell_size(text: str) -> str:
    gibibytes, rest = divmod(mebibytes(text), 1024)
    return text if rest else f"{gibibytes}Gi"


Duration = Annotated[
    str,
    AfterValidator(_spell_duration),
    WithJsonSchema(
        {"type": "string", "maxLength": 24}
        | cel(
            (
                f"self != '' && self.matches(r'{durations.PATTERN}')"
                " && duration(self) > duration('0s') && duration(self) < duration('1000h')",
                "must be a positive duration such as 90s, 45m or 1h30m, under 1000h",
            )
        )
    ),
]
Cpu = Annotated[
    str,
    Field(pattern=_CPU),
    BeforeValidator(lambda value: str(value) if type(value) is int else value),
    AfterValidator(_spell_cpu),
    WithJsonSchema(
        {"x-kubernetes-int-or-string": True, "maxLength": 8}
        | cel((f"string(self).matches(r'{_CPU}')", _CPU_RULE))
    ),
]
Size = Annotated[
    str,
    Field(pattern=_SIZE),
    AfterValidator(_spell_size),
    WithJsonSchema({"type": "string", "maxLength": 8} | cel((f"self.matches(r'{_SIZE}')", _SIZE_RULE))),
]

PATTERN_RULES = {_CPU: _CPU_RULE, _SIZE: _SIZE_RULE}
"""What to tell someone whose value does not match a pattern."""
