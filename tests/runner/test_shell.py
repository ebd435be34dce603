import asyncio
import contextlib

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from silq_client.shell_server.server import KEPT_RESULT_BYTES
from silq_client.shell_server.wire import MAX_REQUEST_BYTES, Command, CommandResult
from silq_operator.sandbox.shell import OutcomeUnknownError, Shell, ShellLostError


def bash(script, id="one", limit=1000):
    return Command(id, "", ["bash", "-c", script], limit, timeout=30)


async def appears(path):
    while not path.exists():
        await asyncio.sleep(0.01)


async def restart(server):
    server.kill()
    # The namespace dies a moment after the process that made it.
    async with httpx.AsyncClient(trust_env=False) as http:
        with contextlib.suppress(httpx.TransportError):
            while await http.get(f"{server.address}/healthz"):
                pass
    server.start()


async def test_a_command_runs_once_however_often_it_is_sent(shell, tmp_path):
    command = bash("echo ran >> count; echo $RANDOM$RANDOM")
    results = await asyncio.gather(*(shell.run(command) for _ in range(5)))
    assert {*results, await shell.run(command)} == {results[0]}
    assert (tmp_path / "count").read_text() == "ran\n"


async def test_a_result_outlives_the_connection_that_asked_for_it(shell, tmp_path):
    command = bash("echo ran >> count; until [ -e go ]; do sleep 0.01; done; echo done")
    asking = asyncio.create_task(shell.run(command))
    await appears(tmp_path / "count")
    asking.cancel()
    (tmp_path / "go").touch()
    assert (await shell.run(command, sent_before=True)).stdout == b"done\n"
    assert (tmp_path / "count").read_text() == "ran\n"


async def test_a_command_cut_off_by_a_restart_is_unknown_and_not_run_again(shell, shell_server, tmp_path):
    boots = []
    shell.on_boot = boots.append
    asking = asyncio.create_task(shell.run(bash("echo ran >> count; sleep 30")))
    await appears(tmp_path / "count")
    await restart(shell_server)
    with pytest.raises(OutcomeUnknownError, match="restarted"):
        await asking
    assert len(boots) == 1, "a resumed runner would offer the command to the new boot"
    assert (await shell.run(bash("cat count", id="two"))).stdout == b"ran\n"
    assert len(set(boots)) == 2


async def test_a_restart_between_commands_loses_nothing(shell, shell_server):
    await shell.run(bash("true"))
    await restart(shell_server)
    assert (await shell.run(bash("echo hello", id="two"))).stdout == b"hello\n"


async def test_a_dropped_result_is_unknown_and_not_run_again(shell, tmp_path):
    await shell.run(bash("echo ran >> count"))
    await shell.run(bash(f"head -c {KEPT_RESULT_BYTES} /dev/zero", id="large", limit=KEPT_RESULT_BYTES))
    with pytest.raises(OutcomeUnknownError, match="410"):
        await shell.run(bash("echo ran >> count"))
    assert (tmp_path / "count").read_text() == "ran\n"


async def test_a_server_that_stays_away_is_lost_not_timed_out(tmp_path):
    shell, outages = Shell(f"unix:{tmp_path}/nobody", "token", patience=0.1), []
    shell.on_outage = outages.append
    with pytest.raises(ShellLostError) as caught:
        await shell.run(bash("true"))
    assert not isinstance(caught.value, TimeoutError)
    assert len(outages) == 1


async def test_output_is_cut_to_its_end(shell):
    result = await shell.run(bash("seq 1000000; seq 3 >&2", limit=15))
    assert (result.stdout, result.stderr) == (b"999999\n1000000\n", b"1\n2\n3\n")


async def test_a_background_process_neither_holds_up_its_command_nor_dies_with_it(shell, tmp_path):
    await shell.run(bash("(until [ -e go ]; do sleep 0.01; done; seq 100000 && touch survived) &"))
    (tmp_path / "go").touch()
    await appears(tmp_path / "survived")


async def test_orphans_are_reaped(sandbox):
    orphan = (await sandbox.exec(["bash", "-c", "sleep 0.05 & echo $!"])).stdout.strip()
    waited = await sandbox.exec(
        ["bash", "-c", f"while [ -e /proc/{orphan} ]; do sleep 0.01; done"], timeout=9
    )
    assert waited.success


async def test_the_server_survives_signals_from_its_commands(shell):
    boot = await shell.ask_boot()
    await shell.run(bash("for signal in INT TERM KILL STOP HUP QUIT; do kill -$signal 1; done"))
    assert await shell.ask_boot() == boot


async def test_commands_get_the_limits_and_the_environment_but_not_the_token(shell):
    script = (
        "ulimit -Hu; cat /proc/self/oom_score_adj; echo $INHERITED $SILQ_SHELL_TOKEN; cat /proc/1/environ"
    )
    result = await shell.run(bash(script))
    assert result.stdout == b"5000\n1000\nyes\n"
    assert b"Permission denied" in result.stderr


@pytest.mark.parametrize("argv", [["no-such-program"], ["echo", "a\0b"], ["echo", "x" * 200_000]])
async def test_a_command_that_cannot_start_fails_with_the_reason(sandbox, argv):
    result = await sandbox.exec(argv)
    assert (result.returncode, bool(result.stderr)) == (127, True)


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ("GET /healthz HTTP/1.1\r\n\r\n", 200),
        ("GET /boot HTTP/1.1\r\n\r\n", 401),
        ("POST /exec HTTP/1.1\r\nAuthorization: Bearer wrong\r\n\r\n", 401),
        ("GET /other HTTP/1.1\r\n{token}\r\n\r\n", 404),
        ("POST /exec HTTP/1.1\r\n{token}\r\n\r\n", 400),
        ("POST /exec HTTP/1.1\r\n{token}\r\nContent-Length: 2\r\n\r\n[]", 400),
        (f"POST /exec HTTP/1.1\r\n{{token}}\r\nContent-Length: {MAX_REQUEST_BYTES + 1}\r\n\r\n", 413),
    ],
)
async def test_requests_are_checked(shell, shell_server, request_, status):
    await shell.ask_boot()
    reader, writer = await asyncio.open_connection("127.0.0.1", httpx.URL(shell_server.address).port)
    writer.write(request_.format(token="Authorization: Bearer shell-token").encode())
    assert int((await reader.readline()).split()[1]) == status
    writer.close()


@pytest.mark.parametrize(("body", "reason"), [(b"x" * 10_000, "too large"), (b"[0]\n", "malformed")])
async def test_a_forged_reply_is_an_unknown_outcome(tmp_path, body, reason):
    async def forge(reader, writer):
        await reader.readuntil(b"}\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    async with await asyncio.start_unix_server(forge, tmp_path / "socket"):
        shell = Shell(f"unix:{tmp_path}/socket", "token", patience=1)
        shell.boot = "known"
        with pytest.raises(OutcomeUnknownError, match=reason):
            await shell.run(bash("true"))


@given(
    st.builds(
        CommandResult, st.integers(0, 255), st.booleans(), st.integers(0, 133), st.binary(), st.binary()
    )
)
def test_a_result_survives_the_wire(result):
    assert CommandResult.decode(result.encode()) == result
