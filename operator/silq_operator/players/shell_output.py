"""Turns a command's result into the text that a model reads. It does no I/O."""

from silq_client.shell_server.wire import CommandResult
from silq_operator.evidence.output_marks import cut_mark, timeout_mark


def describe(result: CommandResult, *, timeout: int, max_bytes: int) -> str:
    """Shows at most `max_bytes` of stdout and stderr together. The marks in brackets are extra.

    If the shell server dropped part of a stream, it must have kept `max_bytes` or more at each end.
    """
    # Each stream may use half of the room, and whatever the other leaves.
    stderr_room = min(len(result.stderr), max(max_bytes // 2, max_bytes - len(result.stdout)))
    status = f"[exit status {result.status}]" if result.status else ""
    parts = (
        _shorten("stdout", result.stdout, result.stdout_dropped, max_bytes - stderr_room),
        _shorten("stderr", result.stderr, result.stderr_dropped, stderr_room),
        timeout_mark(timeout) if result.timed_out else status,
    )
    return _join(*parts) or "[no output]"


def outcome_unknown(reason: str) -> str:
    return (
        f"The outcome of this command is unknown: {reason}. It may have run wholly, partly or not at all, "
        "and it was not run again. Check `silq state` and your files before you go on."
    )


def _shorten(stream: str, data: bytes, dropped: int, room: int) -> str:
    # Each byte that is not UTF-8 becomes one question mark, so positions stay true.
    data = data.decode(errors="surrogateescape").encode(errors="replace")
    if len(data) <= room:
        return data.decode()
    start = _boundary(data, room // 2, room // 2, forwards=False)
    end = _boundary(data, len(data) - (room - start), room - start, forwards=True)
    removed = None if dropped else data[start:end].decode()
    mark = cut_mark(stream, start, end - start + dropped, len(data) + dropped, removed)
    return _join(data[:start].decode(), mark, data[end:].decode()) + "\n"


def _boundary(data: bytes, position: int, room: int, *, forwards: bool) -> int:
    """The nearest place to cut: between lines, or else between words, or else between characters.

    A line or word is split only if it is longer than `room`, and so could never be shown whole.
    """
    for separator in (b"\n", b" "):
        start = data.rfind(separator, 0, position) + 1
        end = data.find(separator, position) + 1 or len(data)
        if start == position:
            return position
        if end - start <= room:
            return end if forwards else start
    while position < len(data) and data[position] & 0xC0 == 0x80:
        position += 1 if forwards else -1
    return position


def _join(*parts: str) -> str:
    return "\n".join(part.removesuffix("\n") for part in parts if part)
