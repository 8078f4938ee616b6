"""Each test runs on a new broker of each kind. `-k on_kafka` or `-k on_beck` picks one."""

import pytest

from interop.conftest import start_beck, start_kafka

__all__ = ["start_beck", "start_kafka"]


@pytest.fixture(params=["kafka", "beck"], ids="on_{}".format)
def kind(request):
    return request.param


@pytest.fixture
def start_broker(request, kind):
    """`start_broker(settings)` starts the broker under test."""
    return request.getfixturevalue(f"start_{kind}")


@pytest.fixture
def broker(start_broker):
    return start_broker()


@pytest.fixture(autouse=True)
def java_temporary_files(monkeypatch, tmp_path):
    """A killed JVM leaves these behind, so they go where pytest cleans up."""
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", f"-Djava.io.tmpdir={tmp_path}")
