"""What all tools share on a secured broker: $BECK_CLIENT_CONFIG, refusals, and keeping secrets."""

import pytest

from support.broker import BeckBroker
from support.certificates import Authority
from support.command import BECK, run_beck
from support.help_pages import subcommands
from support.names import refusing_address
from support.process import Background
from support.secured import PASSWORD, Listeners, as_flags, jaas, login

# Each needs some right, and so is refused to a user who has none.
GUARDED = [
    "topics describe orders",
    "produce orders",
    "produce orders --transactional-id t",
    "consume orders -e",
    "consume orders -e -g billing",
    "consume orders -e -g modern -X group.protocol=consumer",
    "producer-perf-test orders --num-records 1 --record-size 1",
    "consumer-perf-test orders --num-records 1",
    "get-offsets orders",
    "consumer-groups describe billing",
    "consumer-groups wait billing",
    "transactions describe t",
    "configs describe orders",
    "configs alter orders --add-config retention.ms=100000",
    "acls",
    "delete-records orders --before-time 1h",
    "log-dirs",
    "features upgrade --release-version 4.3",
    "metadata-quorum describe --status",
    "reassign-partitions --list",
    "schemas list",
    "copy orders copied",
]
# The same, but alice would wait, or find nothing to work on.
ONLY_REFUSED = [
    "topics create other",
    "topics delete orders",
    "export",
    "apply {folder}/cluster.toml",
    "backup {folder}/new orders",
    "restore {folder}/saved",
    "share-consume orders -g queue",
    "share-groups describe queue",
    "streams-groups describe app",
    "consumer-groups describe billing --watch",
    "consumer-groups delete billing",
    "cluster unregister --id 7",
    "leader-election --election-type preferred --topic orders --partition 0",
]
OPEN = ["ping --wait 1m", "groups", "cluster cluster-id", "broker-api-versions"]
# Well under any time for which a tool tries again.
AT_ONCE = {"timeout": 10, "stdin": "x\n"}


@pytest.fixture(scope="module")
def listeners(tmp_path_factory):
    return Listeners(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="module")
def node(tmp_path_factory, listeners):
    data = tmp_path_factory.mktemp("secured") / "data"
    with BeckBroker(data, listeners.settings, listeners.ports["PLAINTEXT"]) as broker:
        broker.beck("produce", "orders", "--transactional-id", "t", stdin="first")
        broker.beck("consume", "orders", "-e", "-g", "billing")
        broker.beck("topics", "create", "_schemas")
        yield broker


@pytest.fixture(scope="module")
def words(node, tmp_path_factory):
    """Of a line, with the files that it names."""
    folder = tmp_path_factory.mktemp("files")
    (folder / "cluster.toml").write_text("[topics.other]\npartitions = 1\n")
    node.beck("backup", folder / "saved", "orders")
    return lambda line: line.format(folder=folder).split()


@pytest.fixture
def variable(tmp_path):
    """Writes settings to a file, and returns the environment that names it."""

    def write(settings, name="client"):
        (tmp_path / name).write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        return {"BECK_CLIENT_CONFIG": str(tmp_path / name)}

    return write


def one_line(outcome):
    assert outcome.stderr.count("\n") == 1 and "secret" not in outcome.stderr, outcome.stderr
    return outcome.stderr


def test_these_lists_have_every_tool_that_connects():
    helps = {name: run_beck(name, "-h").stdout for name in subcommands() if name != "profiles"}
    connecting = {name for name, text in helps.items() if "--bootstrap-server" in text}
    assert connecting == {name for name, text in helps.items() if "--profile" in text}
    assert connecting == {line.split()[0] for line in GUARDED + ONLY_REFUSED + OPEN}


@pytest.mark.parametrize("line", GUARDED + OPEN)
def test_the_variable_is_all_that_a_tool_needs(node, listeners, variable, line):
    if line.startswith("consumer-groups wait"):
        line += " --max-lag 100"
    run_beck(*line.split(), env=variable(listeners.client("BOTH")), stdin="x\n")


@pytest.mark.parametrize("line", GUARDED + ONLY_REFUSED + OPEN)
def test_a_refused_login_or_certificate_ends_a_tool(words, listeners, variable, tmp_path, line):
    for change, reason in [
        (login("PLAIN", password="other-secret"), "refuses the user 'alice'"),
        (Authority(tmp_path, "stranger").trust, "its certificate is refused"),
    ]:
        env = variable(listeners.client("BOTH") | change)
        assert reason in one_line(run_beck(*words(line), env=env, code=1, **AT_ONCE))


@pytest.mark.parametrize("line", GUARDED + ONLY_REFUSED)
def test_a_missing_right_ends_a_tool(words, listeners, variable, line):
    env = variable(listeners.client("BOTH") | login("PLAIN", "bob"))
    assert "AUTHORIZATION_FAILED" in one_line(run_beck(*words(line), env=env, code=1, **AT_ONCE))


@pytest.mark.parametrize("line", ["produce orders", "consume orders", "consume orders -g late"])
def test_a_login_that_is_refused_later_ends_a_tool(start_beck, tmp_path, line):
    listeners = Listeners(tmp_path)
    settings = listeners.settings | {"connections.max.reauth.ms": 300}
    node = start_beck(settings, port=listeners.ports["PLAINTEXT"])
    listeners.add_scram_user(node)
    node.beck("topics", "create", "orders")
    flags = as_flags(listeners.client("LOGIN", "SCRAM-SHA-256") | {"fetch.max.wait.ms": 50})
    script = 'while echo x; do sleep 0.05; done | "$@"'
    with Background("sh", "-c", script, "sh", BECK, *line.split(), *flags) as tool:

        def has_records():
            if line.startswith("consume"):
                node.beck("produce", "orders", stdin="x")
                return tool.lines
            return node.beck("consume", "orders", "-e").lines

        tool.wait_until(has_records)
        listeners.add_scram_user(node, password="other-secret")
        assert tool.wait() == 1
        assert "refuses the user 'alice'" in tool.stderr.splitlines()[-1]


def test_a_topic_is_described_without_a_right_on_the_cluster(node, listeners, variable):
    node.beck("topics", "create", "open")
    node.beck("acls", "add", "open", "--allow-principal", "User:bob")
    env = variable(listeners.client("BOTH") | login("PLAIN", "bob"))
    assert "PartitionCount: 1" in run_beck("topics", "describe", "open", env=env).stdout


def test_completion_reads_the_variable(node, listeners, variable):
    words = ["__complete", 2, "beck", "consume", "or"]
    assert run_beck(*words, env=variable(listeners.client("BOTH"))).lines == ["words", "orders\t"]


def test_the_variable_ranks_below_all_else(node, variable, tmp_path):
    here = {"bootstrap.servers": node.address}
    with refusing_address() as nobody:
        env = variable({"bootstrap.servers": nobody, "group.id": "usual"})
        assert nobody in run_beck("ping", env=env, code=1).stderr
        run_beck("ping", "-b", node.address, env=env)
        run_beck("ping", *as_flags(here), env=env)
        run_beck("ping", env=env | {"BECK_BOOTSTRAP_SERVER": node.address}, code=2)
    env = variable(here | {"group.id": "usual"})
    node.beck("consume", "orders", "-e", "-g", "chosen", env=env)
    groups = node.beck("consumer-groups").lines
    assert "chosen" in groups and "usual" not in groups


def test_the_variable_is_not_read_beside_a_file_or_a_directory(node, tmp_path):
    env = {"BECK_CLIENT_CONFIG": str(tmp_path / "missing")}
    assert "$BECK_CLIENT_CONFIG: " in node.beck("ping", env=env, code=1).stderr
    node.beck("ping", env={"BECK_CLIENT_CONFIG": ""})
    node.beck("ping", "--command-config", "/dev/null", env=env)
    node.beck("consume", "orders", "-e", "--consumer.config", "/dev/null", env=env)
    assert run_beck("consume", "orders", "--data-dir", node.data_dir, env=env).lines[0] == "first"


def test_add_controller_logs_in_by_the_variable(node, listeners, variable, tmp_path):
    settings = {
        "process.roles": "controller",
        "node.id": 2,
        "log.dirs": tmp_path / "data",
        "listeners": f"CONTROLLER://{listeners.address('CONTROLLER')}",
        "controller.listener.names": "CONTROLLER",
    }
    file = variable(settings, "controller")["BECK_CLIENT_CONFIG"]
    run_beck("storage", "format", "-c", file, "-t", "any", "--no-initial-controllers")
    env = variable(listeners.client("BOTH") | login("PLAIN", "bob"))
    words = ["metadata-quorum", "add-controller", "--command-config", file]
    assert "AUTHORIZATION_FAILED" in one_line(run_beck(*words, env=env, code=1))


BROKER = ["configs", "alter", "--broker", "1", "--add-config"]
USER = ["configs", "alter", "--user", "carol", "--add-config"]


@pytest.mark.parametrize(
    "words",
    [
        ["topics", "-X", "hunter2"],
        ["topics", "-X", "sasl.password", "hunter2"],
        ["topics", "-X", "sasl.password:hunter2"],
        ["topics", "-X", "sasl.password:hunter2=="],
        ["topics", "-X", "sasl.password=a", "hunter2"],
        ["topics", "-X", "request.timeout.ms=1,sasl.password=hunter2"],
        ["topics", "-X", "security.protocol=SASL_SSL sasl.password=hunter2"],
        ["ping", "-X", "sasl.password=a", "hunter2"],
        ["produce", "orders", "--producer-property", "hunter2"],
        ["consume", "orders", "-e", "-X", "partition.assignment.strategy=a,sasl.password=hunter2"],
        [*BROKER, "ssl.key.password=hunter2"],
        [*BROKER, "ssl.key.password=a,hunter2"],
        [*BROKER, "ssl.key.password=a,hunter2!=b"],
        [*BROKER, "ssl.key.password=a", "hunter2"],
        [*BROKER, "listener.name.tls.ssl.keystore.key=hunter2"],
        [*BROKER, "listener.name.login.plain.sasl.jaas.config=Module hunter2;"],
        [*BROKER, "log.cleaner.threads=1 ssl.key.password=hunter2"],
        [*USER, "SCRAM-SHA-256=[hunter2]"],
        [*USER, "SCRAM-SHA-256=[password=a],hunter2=b"],
        [*USER, "SCRAM-SHA-265=[password=hunter2]"],
    ],
    ids=" ".join,
)
def test_a_slip_does_not_print_a_secret(start_beck, words):
    outcome = start_beck().beck(*words, code=None)
    assert "hunter2" not in outcome.stdout + outcome.stderr


def test_the_lines_of_a_key_are_not_taken_for_names(node, listeners, variable):
    key = listeners.alice.key.read_text()
    outcome = node.beck("ping", env=variable({"ssl.keystore.key": key}))
    assert "malformed names" in outcome.stderr
    assert not any(line[:20] in outcome.stderr for line in key.splitlines()[1:-1])


def test_a_password_that_was_set_is_not_shown(node):
    name = "listener.name.login.plain.sasl.jaas.config"
    change = f"{name}={jaas('PLAIN', user_alice=PASSWORD, user_bob=PASSWORD)}"
    describe = ["configs", "describe", "--broker", "1", "--all"]
    for outcome in [
        node.beck(*BROKER, change, "--json"),
        node.beck(*describe),
        node.beck(*describe, "--json"),
        run_beck(*describe, "--data-dir", node.data_dir),
    ]:
        assert "-secret" not in outcome.stdout + outcome.stderr
    assert name in node.beck(*describe).stdout
