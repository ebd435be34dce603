"""One installation, and the runs that the pages begin with, shared by every test here."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.docs.pages import ROOT, commands
from tests.install.desk import Desk
from tests.runner.conftest import bubblewrap, provider  # noqa: F401

UV = ROOT / ".tools/bin/uv"


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built from the source archive, which lies beside it."""
    output = tmp_path_factory.mktemp("dist")
    subprocess.run(
        [UV, "build", "--quiet", "--python", sys.executable, "--out-dir", output, ROOT], check=True
    )
    return next(output.glob("*.whl"))


@pytest.fixture(scope="session")
def desk(tmp_path_factory, wheel):
    """Installs as docs/local.md does, but borrows the libraries, which would take minutes to download."""
    desk = Desk(tmp_path_factory.mktemp("desk"))
    create, _, *rest = commands("docs/local.md", "pip install")
    desk.run(f"{create.replace('python3', sys.executable)} --without-pip")
    desk.run(f"{UV} pip install --offline --no-deps --python .venv {wheel}")
    (site,) = desk.root.glob(".venv/lib/*/site-packages")
    Path(site, "libraries.pth").write_text(sysconfig.get_path("purelib"))
    desk.run("\n".join(rest))
    return desk


@pytest.fixture(scope="session")
def quickstart(desk):
    """The README's first command. Its run stands for that of docs/local.md, which then only resumes."""
    demo, _ = commands("README.md", "make demo  ")
    desk.run(demo.replace("make", f"make --file {ROOT}/Makefile --assume-old install", 1))
    desk.run("mv runs/demo-* runs/quickstart")
    return "runs/quickstart"


@pytest.fixture(scope="session")
def registered(desk, silq):
    (desk.root / "sil-q").symlink_to(silq.root)
    (command,) = commands("docs/getting-sil-q.md", "engine add")
    assert f"Registered Sil-Q {silq.identity.fingerprint[:16]}" in desk.run(command)


@pytest.fixture(scope="session")
def baseline(desk, registered):
    desk.run("sed -i 's/keysPerGame: [0-9]*/keysPerGame: 50/' manifests/baseline.yaml")  # to be quick
    for command in commands("README.md", "engine add"):
        desk.play(command) if command.startswith("silqctl play") else desk.run(command)
    return "runs/baseline"
