"""`http/uvicorn_limits.py` subclasses a private class of uvicorn, and must be checked when that changes."""

import ast
import hashlib
import inspect
from pathlib import Path

from uvicorn.protocols.http import flow_control, httptools_impl

import silq_game
from silq_game.http import uvicorn_limits

CHECKED_SOURCE = "a32ebfc232acd117"


def test_the_private_code_that_is_subclassed_is_as_it_was_when_last_checked():
    source = inspect.getsource(httptools_impl) + inspect.getsource(flow_control)
    assert hashlib.sha256(source.encode()).hexdigest()[:16] == CHECKED_SOURCE, (
        "uvicorn has changed. Compare it with uvicorn_limits.py, run test_http.py, and update CHECKED_SOURCE"
    )


def test_no_other_module_imports_from_inside_uvicorn():
    def modules(path):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                yield from (getattr(node, "module", None) or alias.name for alias in node.names)

    root = Path(silq_game.__file__).parents[2]
    sources = [path for half in ("gameservice", "operator") for path in (root / half).rglob("*.py")]
    users = [path for path in sources if any(name.startswith("uvicorn.") for name in modules(path))]
    assert users == [Path(uvicorn_limits.__file__)]
