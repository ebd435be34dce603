"""The exact fields of a mutation, and the changes that recovery must not pass over."""

import pytest

from silq_game.errors import JournalError, StateError
from tests.game.forgery import records_of, rewrite
from tests.game.service import Service
from tests.game.table import new_id


def test_a_mutation_takes_all_of_its_fields_and_no_other(tmp_path, drill):
    with Service(tmp_path / "state", drill) as service:
        for path, fields, foreign in [
            ("/start", {"trial": 1}, {"frame": 0}),
            ("/act", {"trial": 1, "frame": 0, "keys": "a"}, {"action": "wait"}),
            ("/finish", {"trial": 1, "frame": 1}, {"keys": "a"}),
        ]:
            body = fields | {"request_id": new_id()}
            lacking = [{name: body[name] for name in body if name != left_out} for left_out in body]
            assert {
                service.public.post(path, json=each).status_code for each in (*lacking, body | foreign)
            } == {422}
            assert service.public.post(path, json=body).status_code == 200


@pytest.fixture
def closed(open_table, drill):
    table = open_table(drill)
    table.enter_dungeon()
    table.session.close()
    return table


def test_a_last_line_that_is_whole_is_never_set_aside_even_if_only_its_spacing_changed(closed):
    *earlier, last = closed.journal.read_bytes().splitlines(keepends=True)
    closed.journal.write_bytes(damaged := b"".join([*earlier, last.replace(b'":', b'": ', 1)]))
    with pytest.raises(JournalError, match="hash chain"):
        closed.open()
    assert (closed.journal.read_bytes(), list(closed.directory.glob("torn-*"))) == (damaged, [])


def test_a_session_is_not_resumed_under_another_protocol(closed):
    header, *records = records_of(closed.journal)
    rewrite(closed.journal, [header | {"protocol": "another"}, *records])
    with pytest.raises(StateError, match=r"protocol \(was another"):
        closed.open()
