from tests.runner.conftest import bubblewrap, sandbox, shell, shell_server  # noqa: F401
