"""On loopback, a port that is bound but not listening stands for one that a policy blocks."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from silq_client.isolation import unblocked


@pytest.fixture
def ports():
    with ExitStack() as stack:
        sockets = {name: stack.enter_context(socket.socket()) for name in ("public", "egress", "ingress")}
        for each in sockets.values():
            each.bind(("127.0.0.1", 0))
        yield sockets


def prove(ports):
    numbers = {name: each.getsockname()[1] for name, each in ports.items()}
    return unblocked("127.0.0.1", numbers.pop("public"), numbers, patience=0)


@pytest.mark.parametrize("reachable", [[], ["egress"], ["ingress"], ["egress", "ingress"]])
def test_the_proof_names_each_canary_that_answers(ports, reachable):
    for name in ["public", *reachable]:
        ports[name].listen()
    assert prove(ports) == reachable


def test_silent_canaries_prove_nothing_until_the_game_answers(ports):
    with ThreadPoolExecutor() as pool:
        proof = pool.submit(prove, ports)
        with pytest.raises(TimeoutError):
            proof.result(timeout=0.2)
        ports["egress"].listen()
        ports["public"].listen()
        assert proof.result() == ["egress"]
