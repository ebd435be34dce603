"""What this installation adds to a plan."""

import hashlib
from importlib.resources import files

from silq_game.engine.installation import Installation, open_engine
from silq_game.errors import SilqError
from silq_game.protocol import PROTOCOL
from silq_game.rules.config import EngineIdentity, EngineKind
from silq_operator.api.plan import Environment, Images
from silq_operator.api.terms import Engine


def engine_for(kind: EngineKind, choice: str | None) -> Installation:
    """The game that a plan asks for. `choice` is what was given to `--engine`."""
    installation = open_engine(choice or ("drill" if kind == "drill" else None))
    if installation.kind != kind:
        raise SilqError(f"the plan asks for the engine {kind}, but --engine is {installation.kind}")
    return installation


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
