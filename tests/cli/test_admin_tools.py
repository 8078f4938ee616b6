"""The shorter spellings and the JSON of topics, get-offsets, consumer-groups and configs."""

import json

import pytest

from support.command import run_beck
from support.front import front
from support.names import refusing_address, unique_name


def objects(outcome):
    return [json.loads(line) for line in outcome.lines]


@pytest.fixture
def topic(beck):
    """Two partitions. The first has five records, a second apart from the year 2001."""
    name = unique_name()
    beck.beck("topics", "create", name, "--partitions", 2, "--config", "retention.ms=-1")
    records = [{"value": "v", "timestamp": 10**12 + 1000 * i} for i in range(5)]
    beck.beck("produce", name, "-p", 0, "--json", stdin="\n".join(map(json.dumps, records)))
    return name


def test_a_topic_from_creation_to_deletion(beck):
    name = unique_name()
    assert beck.beck("topics", "create", name).stdout == f"Created topic {name}.\n"
    assert name in beck.beck("topics").lines
    altered = beck.beck("topics", "alter", name, "--partitions", 2, "--json")
    assert objects(altered) == [{"topic": name, "change": "altered"}]
    [described] = objects(beck.beck("topics", "describe", name, "--json"))
    assert (described["partition_count"], described["replication_factor"]) == (2, 1)
    assert [
        (each["partition"], each["leader"], each["isr"]) for each in described["partitions"]
    ] == [
        (0, 1, [1]),
        (1, 1, [1]),
    ]
    beck.beck("topics", "delete", name)
    assert name not in beck.beck("topics").lines


def test_a_positional_name_is_never_a_pattern(beck):
    name = unique_name()
    beck.beck("topics", "create", f"{name}.a", f"{name}-a")
    beck.beck("topics", "delete", f"{name}.a")
    assert beck.beck("topics", "--topic", f"{name}.a").lines == [f"{name}-a"]


@pytest.mark.parametrize("action", ["delete", "delete --topic", "describe", "alter --partitions 3"])
def test_an_empty_name_as_from_an_unset_variable_is_a_failure(beck, topic, action):
    assert "topic '' does not exist" in beck.beck("topics", *action.split(), "", code=1).stderr
    assert len(beck.beck("get-offsets", topic).lines) == 2


def test_a_name_that_looks_like_a_flag_goes_after_two_dashes(beck):
    name = unique_name("-")
    beck.beck("topics", "create", "--", name)
    assert beck.beck("get-offsets", "--", name).lines == [f"{name}:0:0"]


def test_one_failure_does_not_stop_the_other_topics(beck, topic):
    other = unique_name()
    created = beck.beck("topics", "create", topic, other, code=1)
    assert created.lines == [f"Created topic {other}."]
    assert "TOPIC_ALREADY_EXISTS" in created.stderr


@pytest.mark.parametrize(
    "words",
    [
        ["topics", "describe"],
        ["get-offsets"],
        ["configs", "describe"],
        ["consumer-groups", "reset-offsets", "g", "--to-latest", "--topic"],
    ],
    ids=" ".join,
)
def test_a_mistyped_topic_gets_the_nearest_and_is_not_created(beck, topic, words):
    refused = beck.beck(*words, topic + "x", code=1)
    assert refused.stderr == f"beck: topic '{topic}x' does not exist; did you mean '{topic}'?\n"
    assert topic + "x" not in beck.beck("topics").lines


@pytest.mark.parametrize(
    ("when", "offset"),
    [("1000000001001", 2), ("2001-09-09T01:46:43", 3), ("5000w", 0), ("15m", None)],
)
def test_offsets_at_a_time(beck, topic, when, offset):
    found = objects(beck.beck("get-offsets", topic, "-p", 0, "--time", when, "--json"))
    assert found == [{"topic": topic, "partition": 0, "offset": offset}]


def test_a_reset_changes_nothing_until_it_is_executed(beck, topic):
    group = unique_name('a "group"')
    reset = ["consumer-groups", "reset-offsets", group, "--topic", topic, "--to-offset", 2]
    assert "--execute" in beck.beck(*reset).stderr
    assert "does not exist" in beck.beck("consumer-groups", "describe", group, code=1).stderr

    assert f"past the end of {topic}-1" in beck.beck(*reset, "--execute").stderr
    rows = objects(beck.beck("consumer-groups", "describe", "-g", group, "--json"))
    assert [(row["group"], row["offset"], row["lag"], row["member"]) for row in rows] == [
        (group, 2, 3, None),
        (group, 0, 0, None),
    ]
    listed = objects(beck.beck("consumer-groups", "--json"))
    assert {"group": group, "type": "Classic", "state": "Empty"} in listed


def test_an_offsets_file_with_a_bad_line_commits_nothing(beck, topic, tmp_path):
    group, file = unique_name(), tmp_path / "offsets.csv"
    reset = ["consumer-groups", "reset-offsets", group, "--from-file", file, "--execute", "--json"]
    file.write_text(f"{topic},0,3\r\n{topic};1;0\r\n", encoding="utf-16")
    assert f"{file}: line 2" in beck.beck(*reset, code=1).stderr
    assert group not in beck.beck("consumer-groups").lines
    file.write_text(f"{topic},0,3\r\n\r\n", encoding="utf-16")
    assert objects(beck.beck(*reset)) == [
        {"group": group, "topic": topic, "partition": 0, "offset": 3}
    ]


def test_settings_of_a_topic(beck, topic):
    changes = ["--add-config", "cleanup.policy=[compact,delete]", "--delete-config", "retention.ms"]
    beck.beck("configs", "alter", topic, *changes)
    [made] = objects(beck.beck("configs", "describe", topic, "--json"))
    assert (made["name"], made["value"]) == ("cleanup.policy", "compact,delete")
    everything = objects(beck.beck("configs", "describe", topic, "--all", "--json"))
    [retention] = [each for each in everything if each["name"] == "retention.ms"]
    assert (retention["value"], retention["source"]) == ("604800000", "DEFAULT_CONFIG")


def test_a_mistyped_setting_of_a_topic_gets_the_nearest(beck, topic):
    create = ["topics", "create", unique_name(), "--config"]
    for words in (create, ["configs", "alter", topic, "--add-config"]):
        assert "did you mean 'retention.ms'?" in beck.beck(*words, "retenton.ms=1", code=1).stderr


def test_the_flag_beats_the_file_and_the_file_the_environment(beck, topic, tmp_path):
    file = tmp_path / "client.properties"
    with refusing_address() as dead:
        alive, unreachable = ({"BECK_BOOTSTRAP_SERVER": each} for each in (beck.address, dead))
        assert topic in run_beck("topics", env=alive).lines
        file.write_text(f"bootstrap.servers={beck.address}\r\n", encoding="utf-8-sig")
        assert topic in run_beck("topics", "--command-config", file, env=unreachable).lines
        overridden = ["topics", "--command-config", file, "-X", f"bootstrap.servers={dead}"]
        assert dead in run_beck(*overridden, env=alive, code=1).stderr
        assert topic in run_beck(*overridden, f"-b{beck.address}", env=unreachable).lines


@pytest.mark.parametrize(
    "words",
    [
        ["topics", "-b"],
        ["get-offsets", "-b"],
        ["consumer-groups", "-b"],
        ["configs", "describe", "t", "-b"],
        ["configs", "describe", "--broker-defaults", "--bootstrap-controller"],
    ],
    ids=" ".join,
)
def test_an_unreachable_address_is_named(words):
    with refusing_address() as dead:
        refused = run_beck(*words, dead, code=1)
    assert refused.stderr.startswith(f"beck: cannot reach {dead} (connection refused)")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("topics descibe t", "did you mean 'describe'?"),
        ("topics describe t --delete", "two actions"),
        ("topics delete", "name the topic to delete"),
        ("topics alter t --partitions 3 --replica-assignment 1", "must list all 3 partitions"),
        ("consumer-groups describe g --dry-run", "--dry-run needs --delete"),
        ("consumer-groups list --state sleepy", "Stable"),
        ("configs describe a b", "unexpected argument 'b'"),
        ("configs alter t --add-config a=[1", "not closed"),
        ("configs alter t --add-config a=1 --delete-config a", "both set and removed"),
        ("get-offsets -X request.timeout.ms=soon", "request.timeout.ms"),
    ],
)
def test_wrong_usage_is_found_before_connecting(words, message):
    with refusing_address() as dead:
        assert message in run_beck(*words.split(), "-b", dead, code=2).stderr


@pytest.mark.parametrize(
    "setting",
    ["min.cleanable.dirty.ratio=0", "preallocate=FALSE", "cleanup.policy=[compact, delete]"],
)
def test_a_setting_that_the_broker_respells_is_seen_to_have_arrived(start_beck, setting):
    describe_configs, asked = 32, []

    def count(client):
        asked.append(client.key)
        return client.ask(broker)

    with front(count) as address:
        broker = start_beck(arguments=["--advertise", address, "--topic", "t"])
        run_beck("configs", "alter", "t", "--add-config", setting, "-b", address)
    assert 0 < asked.count(describe_configs) <= 2
