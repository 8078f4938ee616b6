"""The fixtures that need only beck. Each conftest.py takes the ones that it offers."""

import contextlib

import pytest

from support.broker import BeckBroker


@pytest.fixture(scope="session")
def beck(tmp_path_factory):
    """A beck broker with default settings, shared by all tests: use unique names on it."""
    with BeckBroker(tmp_path_factory.mktemp("beck") / "data") as broker:
        yield broker


@pytest.fixture
def start_beck(tmp_path):
    """Starts brokers for this test alone: `start_beck({"num.partitions": 3})`."""
    with contextlib.ExitStack() as stack:

        def start(settings=None, data_dir=tmp_path / "data", **options):
            return stack.enter_context(BeckBroker(data_dir, settings, **options))

        yield start
