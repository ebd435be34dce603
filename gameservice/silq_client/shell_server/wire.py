"""What the runner and the shell server send each other: one line of JSON, then raw bytes."""

import json
from dataclasses import asdict, dataclass, field

MAX_REQUEST_BYTES = 128 * 2**20


@dataclass(frozen=True)
class Command:
    id: str
    """A command runs at most once under its ID; asking again returns its result."""
    boot: str
    """The one run of the server that may execute it, since a restarted server has forgotten every ID."""
    argv: list[str]
    keep_end: int
    """How many bytes to keep from the end of each stream."""
    keep_start: int = 0
    """How many bytes to keep from the start of each stream, as well."""
    timeout: float | None = None
    cwd: str | None = None
    env: dict[str, str] = field(default_factory=dict)
    stdin: bytes = b""

    def encode(self) -> bytes:
        head = asdict(self)
        del head["stdin"]
        return json.dumps(head).encode() + b"\n" + self.stdin

    @classmethod
    def decode(cls, body: bytes) -> "Command":
        head, _, stdin = body.partition(b"\n")
        return cls(**json.loads(head), stdin=stdin)


@dataclass(frozen=True)
class CommandResult:
    status: int = 0
    """As a shell reports it: 128 and the signal's number for a command that was killed."""
    timed_out: bool = False
    errno: int = 0
    """Why the command could not be started; `stderr` says it in words."""
    stdout: bytes = b""
    stderr: bytes = b""
    stdout_dropped: int = 0
    """How many bytes were dropped between the start and the end that were kept."""
    stderr_dropped: int = 0

    def encode(self) -> bytes:
        head = [
            self.status,
            self.timed_out,
            self.errno,
            len(self.stdout),
            self.stdout_dropped,
            self.stderr_dropped,
        ]
        return b"".join((json.dumps(head).encode(), b"\n", self.stdout, self.stderr))

    @classmethod
    def decode(cls, body: bytes) -> "CommandResult":
        """Raises ValueError for anything that `encode` did not make."""
        head, _, output = body.partition(b"\n")
        match json.loads(head[:100]):
            case [int(status), bool(timed_out), int(errno), int(split), int(out), int(err)]:
                if 0 <= split <= len(output) and min(out, err) >= 0:
                    return cls(status, timed_out, errno, output[:split], output[split:], out, err)
        raise ValueError("not the result of a command")
