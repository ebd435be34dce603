import socket
import subprocess

import pytest

from silq_game.errors import SilqError
from silq_operator.backends.local.children import MAX_FAILURES, Child, until_silent


def child(tmp_path, script, **options):
    return Child(["/bin/sh", "-c", f"cd {tmp_path}; {script}"], {}, tmp_path / "output", **options)


@pytest.mark.parametrize(("status", "starts"), [(1, MAX_FAILURES), (2, 1)])
async def test_a_process_that_keeps_failing_is_given_up_with_its_last_words(tmp_path, status, starts):
    with pytest.raises(SilqError, match=r"^no disk"):
        await child(tmp_path, f"echo no disk; exit {status}").run_to_success()
    assert (tmp_path / "output").read_text() == "no disk\n" * starts


async def test_a_killed_process_is_always_started_again(tmp_path):
    await child(tmp_path, f"echo; [ $(wc -l < output) -gt {MAX_FAILURES} ] || kill -9 $$").run_to_success()
    assert (tmp_path / "output").read_text() == "\n" * (MAX_FAILURES + 1)


async def test_a_process_that_stops_answering_is_started_again(tmp_path):
    with socket.socket(socket.AF_UNIX) as silent:
        silent.bind(path := str(tmp_path / "socket"))
        silent.listen()
        script = "[ -e hung ] || { touch hung; exec sleep 600; }; echo again"
        await child(tmp_path, script, wedged=lambda: until_silent(path, 0.5)).run_to_success()
    assert (tmp_path / "output").read_text() == "again\n"


async def test_a_process_leaves_none_of_its_own_behind(tmp_path):
    await child(tmp_path, "exec 9> lock; /usr/bin/flock 9; sleep 60 &").run_to_success()
    assert subprocess.call(["flock", "--timeout", "30", tmp_path / "lock", "true"]) == 0
