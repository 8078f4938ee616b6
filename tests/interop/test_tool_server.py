"""The shared JVM stands in for Kafka's scripts in every other test, so it must act like them."""

from support.command import run
from support.kafka import script
from support.names import unique_name


def test_a_failing_tool_ends_as_its_script_does(kafka, tools):
    arguments = ["--bootstrap-server", kafka.address, "--describe", "--topic", unique_name()]
    shared = tools.run("kafka-topics", *arguments, code=1)
    assert shared.stdout == run(script("kafka-topics"), *arguments, code=1).stdout
    assert "does not exist" in shared.stdout


def test_runs_share_neither_input_nor_counts(kafka, tools):
    topic = unique_name()
    tools.on(kafka, "kafka-topics", "--create", "--topic", topic)
    for line in "é\n", "b\n":
        tools.on(kafka, "kafka-console-producer", "--topic", topic, stdin=line)
    reading = ["--topic", topic, "--partition", 0, "--offset", 0, "--max-messages", 2]
    for _ in range(2):
        assert tools.on(kafka, "kafka-console-consumer", *reading).lines == ["é", "b"]
