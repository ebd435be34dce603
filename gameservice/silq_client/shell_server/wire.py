"""What the runner and the shell server send each other: one line of JSON, then raw bytes."""

import json
from dataclasses import asdict, dataclass, field

MAX_REQUEST_BYTES = 128 * 2**20


@dataclass(frozen=True)
class Command:
    id: str
    """A command runs at most once under its ID; asking again returns its result."""
    boot: str
    """The only life of the server that may run it, since a new one has forgotten every ID."""
    argv: list[str]
    output_limit: int
    """The bytes kept of each stream, counted from its end."""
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

    def encode(self) -> bytes:
        head = [self.status, self.timed_out, self.errno, len(self.stdout)]
        return b"".join((json.dumps(head).encode(), b"\n", self.stdout, self.stderr))

    @classmethod
    def decode(cls, body: bytes) -> "CommandResult":
        """Raises ValueError for anything that `encode` did not make."""
        head, _, output = body.partition(b"\n")
        match json.loads(head[:100]):
            case [int(status), bool(timed_out), int(errno), int(split)] if 0 <= split <= len(output):
                return cls(status, timed_out, errno, output[:split], output[split:])
        raise ValueError("not the result of a command")
