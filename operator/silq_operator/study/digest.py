"""The hash of a record. Stored hashes depend on every detail here, so none may change."""

import hashlib
import json
from typing import Any

from silq_operator.api.base import Json, Model

# Records of version 1 were hashed with a decimal point in these fields, as in 100.0.
_DECIMALS_IN_VERSION_1 = frozenset(
    {"costUSD", "maxWinRate", "temperature", "topP"}
    | {"input", "cachedInput", "cacheWrite", "output", "inputMultiplier", "outputMultiplier"}
)


def sha256(record: Model | Json) -> str:
    """Hashes a record's JSON, with sorted keys, no spaces and no nulls."""
    document = record.wire() if isinstance(record, Model) else record
    decimals = _DECIMALS_IN_VERSION_1 if document.get("version") == 1 else frozenset()
    text = json.dumps(spell_numbers(document, decimals), sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def spell_numbers(value: Any, decimals: frozenset[str] = frozenset()) -> Any:
    """Writes 100.0 as 100, which is how the API server returns it, except in the fields `decimals`."""
    if isinstance(value, dict):
        return {
            key: float(each) if key in decimals else spell_numbers(each, decimals)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [spell_numbers(each, decimals) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
