"""What this installation adds to a plan."""

import hashlib
from importlib.resources import files

from silq_game.config import EngineIdentity
from silq_game.protocol import PROTOCOL
from silq_operator.api.experiment import Environment, Images
from silq_operator.api.terms import Engine


def installed_environment(engine: EngineIdentity | None, images: Images | None = None) -> Environment:
    return Environment(
        engine=Engine(kind=engine.kind, fingerprint=engine.fingerprint) if engine else None,
        images=images,
        guide_sha256=_sha256("silq_client", "guide.md"),
        # The whole module, so that no text shown to a model can be left out of the hash.
        prompt_sha256=_sha256("silq_operator", "study/prompt.py"),
        protocol=PROTOCOL,
    )


def _sha256(package: str, path: str) -> str:
    return hashlib.sha256(files(package).joinpath(path).read_bytes()).hexdigest()
