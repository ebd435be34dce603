"""No command loads a library that it does not use."""

import json

import pytest

COSTLY = {
    *("aiohttp", "anthropic", "asyncio", "elftools", "fastapi", "httpx", "inspect_ai", "jinja2", "kopf"),
    *(
        "kubernetes",
        "matplotlib",
        "numpy",
        "openai",
        "psutil",
        "pydantic",
        "pypdf",
        "rich",
        "uvicorn",
        "yaml",
    ),
}
PROGRAM = """
import atexit, json, sys
atexit.register(lambda: print(json.dumps(list(sys.modules))))
from silq_operator.cli.main import main
main()
"""
SESSION = "quickstart-explorer-1"
REVIEW = "--accept --evidence {evidence} --as model --reviewer test --notes Read."
# The command, its exit status, and what it needs.
USES = [
    ("--help", 0, ""),
    ("run --help", 0, "pydantic"),  # Typer checks the defaults with it
    ("engine show --engine drill", 0, "pydantic"),
    ("plan manifests/quickstart.yaml", 0, "pydantic yaml"),
    ("run manifests/quickstart.yaml --output {run}", 0, "pydantic yaml asyncio rich"),
    ("stop {run}", 0, "pydantic asyncio rich"),
    ("status {run}", 0, "pydantic rich"),
    ("evidence {run} --transcript", 0, "pydantic"),
    ("evidence {run} --verify", 0, "pydantic elftools"),
    (f"verify {{run}}/sessions/{SESSION}", 0, "pydantic elftools"),
    (f"review {{run}} {SESSION} {REVIEW}", 0, "pydantic"),
    ("ready {run}", 1, "pydantic"),
    ("gate {run}", 1, "pydantic"),
    (f"replace {{run}} {SESSION}", 1, "pydantic"),
    ("report {run} --output {run}-site", 0, "pydantic jinja2 asyncio matplotlib numpy"),
    ("play", 1, "pydantic rich httpx"),
    ("serve --state {run} --games 0", 1, "pydantic asyncio uvicorn"),
]


@pytest.mark.parametrize(("command", "status", "needed"), USES, ids=[each[0][:24] for each in USES])
def test_a_command_loads_only_what_it_uses(desk, quickstart, tmp_path, command, status, needed):
    desk.run(f"cp -r {quickstart} {tmp_path}/run")
    command = command.format(run=tmp_path / "run", evidence=desk.sessions(quickstart)[0]["evidenceSha256"])
    printed = desk.run(f"python -c '{PROGRAM}' {command}", status)
    loaded = set(json.loads(printed.splitlines()[-1]))
    assert "Traceback" not in printed
    assert loaded & COSTLY <= set(needed.split())
    assert not loaded & {"silq_operator.controller", "silq_operator.runner"}
