"""Which cluster a tool asks when flags, files and variables name several, and with whose login."""

import pytest

from support.broker import BeckBroker
from support.command import BECK, run_beck
from support.names import refusing_address, unique_name
from support.secured import Listeners, login


@pytest.fixture(scope="module")
def listeners(tmp_path_factory):
    return Listeners(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="module")
def secured(tmp_path_factory, listeners):
    data = tmp_path_factory.mktemp("secured") / "data"
    with BeckBroker(data, listeners.settings, listeners.ports["PLAINTEXT"]) as broker:
        broker.beck("topics", "create", "only-here")
        yield broker


@pytest.fixture
def nobody():
    with refusing_address() as address:
        yield address


@pytest.fixture
def file_of(tmp_path):
    def write(settings):
        path = tmp_path / unique_name()
        path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        return str(path)

    return write


@pytest.mark.parametrize("name", ["bootstrap.servers", "metadata.broker.list"])
def test_a_file_named_by_a_flag_wins_over_both_variables(secured, nobody, file_of, name):
    env = {"BECK_BOOTSTRAP_SERVER": nobody, "BECK_CLIENT_CONFIG": file_of({name: nobody})}
    listed = run_beck("topics", "--command-config", file_of({name: secured.address}), env=env)
    assert (listed.lines, listed.stderr) == (["only-here"], "")


@pytest.mark.parametrize("name", ["bootstrap.servers", "metadata.broker.list"])
@pytest.mark.parametrize("line", ["topics", "produce t", "consume t -e", "share-consume t", "ping"])
def test_variables_that_disagree_are_an_error(beck, nobody, file_of, name, line):
    env = {"BECK_BOOTSTRAP_SERVER": beck.address, "BECK_CLIENT_CONFIG": file_of({name: nobody})}
    refused = run_beck(*line.split(), env=env, code=2, timeout=10)
    assert all(word in refused.stderr for word in [*env, beck.address, nobody])


def test_the_variable_may_name_one_of_the_files_brokers(secured, listeners, nobody, file_of):
    settings = listeners.client("LOGIN")
    address = settings["bootstrap.servers"]
    other_spelling = "SASL_PLAINTEXT://" + address.replace("127.0.0.1", "LocalHost")
    file = file_of(settings | {"bootstrap.servers": f"{nobody}, {other_spelling}"})
    env = {"BECK_BOOTSTRAP_SERVER": address, "BECK_CLIENT_CONFIG": file}
    assert run_beck("topics", env=env).lines == ["only-here"]
    assert run_beck("topics", "-b", address, env=env).stderr == ""


@pytest.mark.parametrize("flag", ["-b{}", "-Xbootstrap.servers={}", "-Xmetadata.broker.list={}"])
@pytest.mark.parametrize("has_address", [True, False])
def test_a_login_is_not_sent_to_another_address(
    secured, listeners, nobody, file_of, flag, has_address
):
    settings = listeners.client("LOGIN")
    other = settings.pop("bootstrap.servers")
    settings |= {"bootstrap.servers": nobody} if has_address else {}
    env = {"BECK_BOOTSTRAP_SERVER": nobody, "BECK_CLIENT_CONFIG": file_of(settings)}
    refused = run_beck("topics", flag.format(other), env=env, code=1)
    assert f"$BECK_CLIENT_CONFIG is for {nobody}" in refused.stderr
    assert "if it expects a login" in refused.stderr
    assert run_beck("topics", flag.format(secured.address), env=env).lines == ["only-here"]


def test_a_login_is_not_sent_to_one_stranger_in_a_list(secured, listeners, nobody, file_of):
    env = {"BECK_CLIENT_CONFIG": file_of(listeners.client("LOGIN"))}
    run_beck("topics", "-b", f"{listeners.address('LOGIN')},{nobody}", env=env, code=1)


def test_a_login_is_not_sent_to_a_controller_that_the_file_lacks(secured, listeners, file_of):
    env = {"BECK_CLIENT_CONFIG": file_of(listeners.client("LOGIN"))}
    run_beck("cluster", "cluster-id", "-C", listeners.address("CONTROLLER"), env=env)


def test_completion_does_not_send_a_login_to_another_address(secured, listeners, nobody, file_of):
    env = {"BECK_CLIENT_CONFIG": file_of(listeners.client("LOGIN") | {"bootstrap.servers": nobody})}
    for listener, is_offered in ("LOGIN", False), ("PLAINTEXT", True):
        words = ["beck", "consume", f"-b={listeners.address(listener)}", "only"]
        assert ("only-here" in run_beck("__complete", 3, *words, env=env).stdout) == is_offered


def test_a_named_file_or_one_without_an_address_serves_any(secured, listeners, nobody, file_of):
    settings = listeners.client("LOGIN")
    address = settings.pop("bootstrap.servers")
    named = file_of(settings | {"bootstrap.servers": nobody})
    assert run_beck("topics", "-b", address, "--command-config", named).stderr == ""
    env = {"BECK_CLIENT_CONFIG": file_of(settings)}
    assert run_beck("topics", "-b", address, env=env).stderr == ""
    assert run_beck("topics", env=env | {"BECK_BOOTSTRAP_SERVER": address}).stderr == ""


@pytest.mark.parametrize("nodes", [[], ["--nodes", "3"]])
def test_the_command_of_serve_gets_no_other_clusters_settings(nobody, file_of, nodes):
    settings = {"bootstrap.servers": nobody, "security.protocol": "SASL_SSL"} | login("PLAIN")
    env = {"BECK_BOOTSTRAP_SERVER": nobody, "BECK_CLIENT_CONFIG": file_of(settings)}
    script = 'test -z "${BECK_CLIENT_CONFIG+set}" && "$0" topics'
    words = ["serve", "--ephemeral", *nodes, "--topic", "own", "--", "sh", "-c", script, BECK]
    assert run_beck(*words, env=env).lines == ["own"]
