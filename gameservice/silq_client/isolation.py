"""`python -m silq_client.isolation`: proves, before any agent code runs, that network policies hold.

Some clusters ignore policies, and many let a new pod run unfiltered at first. The game binds two
canary ports before its public one, so while the public port answers, a canary that cannot be
reached is blocked and not merely absent. Each canary is blocked by one direction of policy alone.
"""

import argparse
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

NOT_ISOLATED = 3
"""The exit code of a failed proof, which no crash of the interpreter gives."""

_CONNECT_SECONDS = 0.5
_RETRY_SECONDS = 0.1


def unblocked(host: str, public: int, canaries: dict[str, int], patience: float) -> list[str]:
    """The canaries still reachable after `patience` seconds. It waits for the game without limit."""
    deadline = None
    with ThreadPoolExecutor() as pool:
        while True:
            if _connects(host, public):
                answers = pool.map(lambda port: _connects(host, port), canaries.values())
                reached = [name for name, answered in zip(canaries, answers, strict=True) if answered]
                deadline = deadline or time.monotonic() + patience
                if reached and time.monotonic() >= deadline:
                    return reached
                # A game that went down meanwhile would have silenced its canaries too.
                if not reached and _connects(host, public):
                    return []
            time.sleep(_RETRY_SECONDS)


def _connects(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except OSError:
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description="Prove that this pod reaches only its game's public port.")
    parser.add_argument("--host", required=True)
    parser.add_argument("--open", required=True, type=int, metavar="PORT")
    parser.add_argument("--egress-canary", required=True, type=int, metavar="PORT")
    parser.add_argument("--ingress-canary", required=True, type=int, metavar="PORT")
    parser.add_argument("--patience", type=float, default=30, help="seconds for policies to take effect")
    parser.add_argument("--report", type=Path, default=Path("/dev/termination-log"), metavar="FILE")
    options = parser.parse_args()
    canaries = {"the agent's egress": options.egress_canary, "the game's ingress": options.ingress_canary}
    if reached := unblocked(options.host, options.open, canaries, options.patience):
        options.report.write_text(f"network policy is not enforced on {' or '.join(reached)}")
        sys.exit(NOT_ISOLATED)
    options.report.write_text("the game's public port answered and both canaries were blocked")


if __name__ == "__main__":
    main()
