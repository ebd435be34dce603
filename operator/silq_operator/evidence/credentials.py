"""The secrets of an environment, which must reach no evidence."""

import re
from collections.abc import Mapping

_NAME = re.compile(r"(_KEY|_KEY_ID|_TOKEN|_TOKEN_BEDROCK|_SECRET|_PASSWORD)$")
_SHORTEST = 12
"""Below this a value is a placeholder, such as the `none` that a local server is given."""


def is_secret(name: str) -> bool:
    return _NAME.search(name) is not None


def secrets_in(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if is_secret(name) and len(value) >= _SHORTEST}


def redacted(text: str, environment: Mapping[str, str]) -> str:
    for name, value in secrets_in(environment).items():
        text = text.replace(value, f"[{name}]")
    return text
