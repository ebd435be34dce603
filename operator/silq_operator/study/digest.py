"""The hash of a record."""

import hashlib
import json

from silq_operator.api.base import Model


def sha256(record: Model) -> str:
    """Over its JSON with sorted keys, no spaces and no nulls."""
    return hashlib.sha256(
        json.dumps(record.wire(), sort_keys=True, separators=(",", ":")).encode()
    ).hexdigest()
