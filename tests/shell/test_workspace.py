"""Saving and restoring a workspace, between two ordinary directories."""

import os
import shutil

import pytest

from silq_operator.backends.local import workspace as module
from silq_operator.backends.local.workspace import Workspace


@pytest.fixture
def sides(tmp_path):
    """The workspace, its live directory and its stored copy."""
    roots = [tmp_path / "sandbox", tmp_path / "session"]
    for root in roots:
        (root / "workspace").mkdir(parents=True)
    descriptors = [os.open(root, os.O_DIRECTORY) for root in roots]
    yield Workspace(*descriptors, size=8 * 2**20), *(root / "workspace" for root in roots)
    for descriptor in descriptors:
        os.close(descriptor)


def contents(root):
    return {
        str(path.relative_to(root)): path.readlink()
        if path.is_symlink()
        else path.is_dir() or path.read_bytes()
        for path in root.rglob("*")
    }


def test_the_copy_follows_every_kind_of_change_and_comes_back(sides):
    workspace, live, stored = sides
    (live / "folder").mkdir()
    for name in ("shrinks", "grows", "goes", "becomes-a-folder", "folder/inner"):
        (live / name).write_bytes(os.urandom(1_200_000))
    (live / "link").symlink_to("grows")
    workspace.save(final=False)

    (live / "shrinks").write_text("short")
    (live / "grows").write_bytes((live / "grows").read_bytes() + b"more")
    (live / "grows").chmod(0o755)
    for name in ("goes", "becomes-a-folder", "link"):
        (live / name).unlink()
    (live / "becomes-a-folder").mkdir()
    (live / "link").symlink_to("shrinks")
    shutil.rmtree(live / "folder")
    (live / "folder").write_text("now a file")
    workspace.save(final=False)
    assert (expected := contents(live)) == contents(stored)

    shutil.rmtree(live)
    workspace.restore()
    assert (contents(live), os.access(live / "grows", os.X_OK)) == (expected, True)


def test_the_final_save_finds_a_change_that_kept_size_and_time(sides):
    workspace, live, stored = sides
    for text, final in (("old", False), ("new", True)):
        (live / "notes").write_text(text)
        os.utime(live / "notes", (1, 1))
        workspace.save(final=final)
    assert (stored / "notes").read_text() == "new"


def test_a_file_that_becomes_a_link_during_a_save_is_not_followed(sides, tmp_path, monkeypatch):
    workspace, live, stored = sides
    (tmp_path / "seeds").write_text("secret")
    (live / "notes").write_text("public")
    listing = workspace._select(workspace.sandbox)
    (live / "notes").unlink()
    (live / "notes").symlink_to(tmp_path / "seeds")
    monkeypatch.setattr(Workspace, "_select", lambda self, root: listing)
    workspace.save(final=True)
    assert contents(stored) == {}


def test_no_stored_file_is_set_user_id(sides):
    workspace, live, stored = sides
    (live / "program").touch()
    (live / "program").chmod(0o6755)
    workspace.save(final=True)
    assert (stored / "program").stat().st_mode & 0o7777 == 0o755


@pytest.mark.parametrize("reserve", ["RESERVED_BYTES", "RESERVED_FILES"])
def test_the_copy_does_not_grow_into_the_room_kept_for_evidence(sides, monkeypatch, reserve):
    workspace, live, stored = sides
    if not os.statvfs(stored).f_files:
        pytest.skip("this file system does not count its files")
    (live / "notes").write_text("old")
    (live / "log").write_text("start")
    workspace.save(final=False)
    monkeypatch.setattr(module, reserve, 2**62)
    (live / "notes").write_text("new")
    (live / "log").write_text("start and more")
    (live / "another").touch()
    workspace.save(final=True)
    assert contents(stored) == {"notes": b"new", "log": b"start"}
