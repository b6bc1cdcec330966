import os
from functools import cache

import pytest
import typer.main
import typer.testing

from tests.support.postgres import programs, running_postgres

# Typer builds every command again for each run, which takes longer than most tests of one.
typer.testing._get_command = cache(typer.main.get_command)

# NumPy's threads spin while they wait, and the tests already fill every core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Keep the halls' data in PostgreSQL.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--postgres"):
        # The others would only repeat themselves.
        items[:] = [it for it in items if {"host", "place", "postgres"} & set(it.fixturenames)]


@pytest.fixture(scope="session")
def postgres(request):
    if not programs():
        give_up = pytest.fail if request.config.getoption("--postgres") else pytest.skip
        give_up("PostgreSQL is not installed")
    with running_postgres() as server:
        yield server


@pytest.fixture
def many_processes(request):
    if not request.config.getoption("--postgres"):
        pytest.skip("starts several servers: see make test-postgres")


@pytest.fixture
def postgres_url(postgres):
    """Of an empty database."""
    url = postgres.new_database()
    yield url
    postgres.drop_database(url)
