from tests.game.conftest import engine  # noqa: F401
from tests.local.conftest import run  # noqa: F401
from tests.runner.conftest import bubblewrap, provider, sandbox, shell, shell_server  # noqa: F401
