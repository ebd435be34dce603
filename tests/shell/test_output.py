"""How a command's result is worded and cut."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from silq_client.shell_server.wire import CommandResult
from silq_operator.players.shell_output import describe

MARK = re.compile(r"\[cut: (\d+) of the (\d+) bytes of stdout are left out here, after byte (\d+)\]")


def shown(max_bytes=100, **result):
    return describe(CommandResult(**result), timeout=9, max_bytes=max_bytes)


@pytest.mark.parametrize(
    ("result", "text"),
    [
        ({}, "[no output]"),
        ({"stdout": b"out\n", "stderr": b"err\n", "status": 3}, "out\nerr\n[exit status 3]"),
        ({"stdout": b"a\xffb"}, "a?b"),
        ({"stdout": b"x" * 100}, "x" * 100),
        (
            {"stdout": b"so far", "status": 137, "timed_out": True},
            "so far\n[timed out: the command was killed after 9 seconds]",
        ),
    ],
)
def test_a_result_that_fits_is_shown_whole(result, text):
    assert shown(**result) == text


@pytest.mark.parametrize(
    ("stdout", "start", "left_out", "end"),
    [
        ("one 1\ntwo 2\nthree 3\nfour 4\nfive 5\n", "one 1", "21 of the 34", "five 5"),
        ("alpha beta gamma delta epsilon", "alpha ", "11 of the 30", "delta epsilon"),
        ("龍" * 10, "龍龍龍", "12 of the 30", "龍龍龍"),
    ],
)
def test_a_cut_falls_between_lines_or_else_words_or_else_characters(stdout, start, left_out, end):
    first, mark, last = shown(19, stdout=stdout.encode()).split("\n")
    assert (first, last) == (start, end)
    assert mark.startswith(f"[cut: {left_out} bytes of stdout")


@given(st.text("ab \n龍", min_size=41), st.integers(1, 40))
def test_the_mark_accounts_for_every_byte(text, room):
    data, output = text.encode(), shown(room, stdout=text.encode())
    mark = MARK.search(output)
    length, total, start = map(int, mark.groups())
    assert (total, total - length <= room) == (len(data), True)
    assert output[: mark.start()].rstrip("\n") == data[:start].decode().rstrip("\n")
    assert output[mark.end() :].strip("\n") == data[start + length :].decode().strip("\n")


def test_a_flood_on_one_stream_does_not_hide_the_other():
    flood = b"line\n" * 1000
    assert shown(stdout=flood, stderr=b"Traceback\n").endswith("line\nTraceback")
    assert shown(stdout=b"result\n", stderr=flood).startswith("result\nline\n")
    assert shown(stdout=flood, stderr=flood).count("line\n") == 19
