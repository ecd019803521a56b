import os

import pytest

from support.program import Flumen


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the slow tests")
    parser.addoption("--gpu", action="store_true", help="run the slow tests too, at the sizes meant for a GPU")


def is_thorough(config):
    return config.getoption("--full") or config.getoption("--gpu")


def pytest_collection_modifyitems(config, items):
    if not is_thorough(config):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Where the suite vouches for a commit, a test that could not run is a failure."""
    report = yield
    if report.skipped and (is_thorough(item.config) or os.environ.get("CI")):
        report.outcome = "failed"
    return report


@pytest.fixture
def flumen(tmp_path):
    return Flumen(tmp_path)


@pytest.fixture
def size(request):
    """Picks between a case's size for the CPU and its size for a GPU."""
    return lambda cpu, gpu: gpu if request.config.getoption("--gpu") else cpu
