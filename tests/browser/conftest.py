import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.tabs import Browsers
from tests.support.openssh import Server

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="session")
def chromium():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "These tests need `chromium` on the PATH, or its place in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), "--web", "0") as server:
        yield server


@pytest.fixture
def server(shared_server):
    yield shared_server
    shared_server.close_clients()


@pytest.fixture
def browsers(chromium):
    browsers = Browsers(chromium)
    yield browsers
    browsers.close()
