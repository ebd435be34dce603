"""The player's port. It needs no threads, since the session takes one request at a time anyway."""

from silq_game import protocol
from silq_game.http.endpoints import Endpoint
from silq_game.http.port import Port
from silq_game.session.durable_session import DurableSession


def public_app(session: DurableSession, token: str) -> Port:
    reads = {"/state": Endpoint(session.state), "/overall": Endpoint(session.overall)}
    mutations = {f"/{name}": Endpoint(session.submit, body) for name, body in protocol.ENDPOINTS.items()}
    return Port("Sil-Q: the player's port", token, reads | mutations)
