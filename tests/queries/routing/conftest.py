import pytest

from opora.queries.routing.router import IntentRouterV2


@pytest.fixture(scope="session")
def router():
    return IntentRouterV2()
