import itertools

import pytest

from tests.game.rig import CUE, Rigged, build_adapter
from tests.game.table import Table


@pytest.fixture
def open_table(tmp_path):
    tables, numbers = [], itertools.count()

    def open_table(installation, **options):
        tables.append(Table(tmp_path / f"state-{next(numbers)}", installation, **options))
        return tables[-1]

    yield open_table
    for table in tables:
        table.session.close()


@pytest.fixture(params=["drill", "silq"])
def engine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def hooked_adapter(tmp_path_factory):
    return build_adapter(tmp_path_factory.mktemp("rig") / "adapter.so", "setup_hook.c", ["serve_command"])


@pytest.fixture
def staged(open_table, silq, hooked_adapter):
    """A Sil-Q game in which the first of the given scenes has been set."""

    def staged(*scenes, **options):
        table = open_table(Rigged.of(silq, hooked_adapter, *scenes), **options)
        table.enter_dungeon()
        table.act(CUE)
        table.do("ack")
        return table

    return staged
