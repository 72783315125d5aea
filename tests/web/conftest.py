import pytest

from tests.support import PAY


@pytest.fixture
def links(server):
    return server.create(PAY)


@pytest.fixture
def edit_url(links):
    return links[0]


@pytest.fixture
def view_url(links):
    return links[1]
