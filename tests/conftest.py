import pytest
from hypothesis import settings

from tests.programs import postgresql
from tests.support import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        server.table(server.create()[0])  # The workers are warm from here on.
        yield server


@pytest.fixture
def own_server(tmp_path):
    """For a test that stops or starves its server."""
    with Server(tmp_path / "data") as server:
        yield server


@pytest.fixture(scope="session")
def new_postgresql_url():
    """Each call makes an empty database."""
    with postgresql() as new_url:
        yield new_url


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def database(request, tmp_path):
    """The arguments of `open_database`, for each kind."""
    return tmp_path / "data", request.getfixturevalue("new_postgresql_url")() if request.param == "PostgreSQL" else ""
