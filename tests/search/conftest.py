import pytest

from tests.search.site import SITE
from tests.search.support import ENGINES, client_on
from tests.support.docs import provider_of


@pytest.fixture(scope="session")
def built_site(tmp_path_factory):
    return provider_of(tmp_path_factory.mktemp("search"), SITE).release


@pytest.fixture(scope="module", params=ENGINES)
def site(request, built_site):
    """A client of the site, on each engine."""
    with client_on(request.param, built_site) as client:
        yield client
