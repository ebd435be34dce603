"""Keeps a self-contained copy of the user's Sil-Q, from which games run and images are built."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from silq_game.engine.installation import (
    DATA_DIRECTORIES,
    Installation,
    check_installation,
    registry_directory,
)

MANUAL = "manual.txt"
# The C library and its loader come in a matched pair, so they must be those of the machine that runs it.
_SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread)\.so")


def register(source: Path) -> Installation:
    original = check_installation(source)
    link = registry_directory()
    link.parent.mkdir(parents=True, exist_ok=True)
    # Each build keeps its own directory, so a session in progress never sees its files change.
    home = link.with_name(f"engine-{original.identity.fingerprint[:16]}")
    with tempfile.TemporaryDirectory(dir=link.parent) as scratch:
        if not home.exists():
            copy = Path(scratch, "copy")
            _copy(original, copy)
            check_installation(copy)
            copy.rename(home)
        if not (home / MANUAL).exists() and (text := manual_text(original.root)):
            (home / MANUAL).write_text(text)
        Path(scratch, "link").symlink_to(home.name)
        Path(scratch, "link").replace(link)
    return Installation("sil-q", home)


def manual_text(root: Path) -> str:
    """The game's own manual, or an empty string if the installation has none."""
    if (root / MANUAL).is_file():
        return (root / MANUAL).read_text()
    manuals = sorted(root.glob("Sil-Q*.pdf"))
    if not manuals:
        return ""
    from pypdf import PdfReader

    return "\n\n".join(page.extract_text() for page in PdfReader(manuals[-1]).pages)


def _copy(original: Installation, copy: Path) -> None:
    for directory in DATA_DIRECTORIES:
        shutil.copytree(original.root / directory, copy / directory, copy_function=shutil.copyfile)
    shutil.copyfile(original.program, copy / original.program.name)
    (copy / "libraries").mkdir()
    listing = subprocess.run(
        ["ldd", original.program],
        env={"LD_LIBRARY_PATH": "libraries", "PATH": "/usr/bin:/bin"},
        cwd=original.root,
        capture_output=True,
        text=True,
    )
    for name, path in re.findall(r"(\S+) => (.+) \(0x", listing.stdout):
        if not _SYSTEM_LIBRARY.match(name):
            shutil.copyfile(original.root / path, copy / "libraries" / name)
    for path in (copy, *copy.rglob("*")):  # pods read it as other users
        path.chmod(0o755 if path.is_dir() or path.name == original.program.name else 0o644)
