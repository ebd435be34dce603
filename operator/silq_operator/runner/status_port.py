"""Tells the operator of spend and of a wait for the model, and takes a new key from a local run.

It answers from the logbook, so restarts change nothing.
"""

from silq_game.answer import Answer, encode
from silq_game.http.endpoints import Endpoint
from silq_game.http.port import Port
from silq_game.protocol import Reply
from silq_game.strict import Strict
from silq_operator.evidence.meter import LogbookMeter, Reading
from silq_operator.models.credentials import key_source


class CredentialsOffer(Strict):
    settings: dict[str, str]


def status_port(token: str, meter: LogbookMeter) -> Port:
    def take(offer: CredentialsOffer) -> Answer:
        key_source().offer(offer.settings)
        return encode(Reply())

    endpoints = {
        "/meter": Endpoint(lambda: encode(meter.read().reading), reply=Reading),
        "/credentials": Endpoint(take, CredentialsOffer),
    }
    return Port("Sil-Q: the runner", token, endpoints)
