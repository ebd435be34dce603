"""Durations as people write them in manifests and flags: `90s`, `45m`, `1h30m`."""

import re

PATTERN = r"^([0-9]{1,4}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$"
_UNITS = {"h": 3600, "m": 60, "s": 1}


def parse_duration(text: str) -> int:
    """Seconds. Raises ValueError unless the text is a positive duration."""
    match = re.fullmatch(PATTERN, text)
    seconds = sum(int(part[:-1]) * _UNITS[part[-1]] for part in match.groups() if part) if match else 0
    if not seconds:
        raise ValueError(f"{text!r} is not a positive duration such as 90s, 45m or 1h30m")
    return seconds


def format_duration(seconds: float) -> str:
    """The one spelling of a duration, to the whole second."""
    left, text = max(0, int(seconds)), ""
    for unit, size in _UNITS.items():
        count, left = divmod(left, size)
        text += f"{count}{unit}" if count else ""
    return text or "0s"
