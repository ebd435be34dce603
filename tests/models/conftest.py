import pytest

from silq_game.engine.installation import open_engine, registry_directory
from tests.runner.conftest import provider, session  # noqa: F401


@pytest.fixture(scope="session")
def engine(drill):
    """Sil-Q if it is registered. A model call does not depend on the game, so otherwise the drill."""
    return open_engine(None) if registry_directory().is_dir() else drill
