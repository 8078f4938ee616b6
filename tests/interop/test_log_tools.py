"""`beck delete-records` and `beck log-dirs` beside Kafka's scripts."""

import json

from support.comparing import ToolPair
from support.names import unique_name


def filled_topic(broker, partitions):
    topic = unique_name()
    broker.beck("topics", "create", topic, "--partitions", partitions)
    for partition in range(partitions):
        broker.beck("produce", topic, "-p", partition, stdin="record\n" * 10)
    return topic


def offsets_file(folder, topic, offsets):
    entries = [
        {"topic": topic, "partition": index, "offset": offset}
        for index, offset in enumerate(offsets)
    ]
    (folder / topic).write_text(json.dumps({"partitions": entries, "version": 1}))
    return ["--offset-json-file", folder / topic]


def test_delete_records(broker, tools, tmp_path):
    pair = ToolPair(tools, broker, "delete-records")
    printed = []
    for tool, code in (pair.theirs, 0), (pair.ours, 1):
        topic = filled_topic(broker, 4)
        lines = tool(*offsets_file(tmp_path, topic, [4, -1, 0, 11]), code=code).lines
        rows = sorted(line.replace(topic, "t").split("error: ")[0] for line in lines[2:])
        starts = broker.beck("get-offsets", topic, "--time", "earliest").stdout
        printed.append((lines[:2], rows, starts.replace(topic, "t")))
    assert printed[1] == printed[0]
    assert printed[1][2] == "t:0:4\nt:1:10\nt:2:0\nt:3:0\n"


def test_a_bad_file_deletes_nothing(kafka, tools, tmp_path):
    entry = {"topic": "t", "partition": 0, "offset": 1}
    pair = ToolPair(tools, kafka, "delete-records")
    for contents in {"partitions": [entry, entry]}, {"partitions": [entry], "version": 2}, {}, []:
        (tmp_path / "bad").write_text(json.dumps(contents))
        assert "bad: " in pair.both_refuse("--offset-json-file", tmp_path / "bad")


def test_log_dirs(broker, tools):
    pair = ToolPair(tools, broker, "log-dirs")
    one, many = filled_topic(broker, 1), filled_topic(broker, 3)
    assert f'"partition":"{one}-0"' in pair.same("--describe", "--topic-list", one)
    pair.same("--describe", "--topic-list", "absent", "--broker-list", "1,")

    def replicas(outcome):
        partitions = json.loads(outcome.lines[2])["brokers"][0]["logDirs"][0]["partitions"]
        return sorted(partitions, key=lambda each: each["partition"])

    flags = ["--describe", "--topic-list", f"{one},{many}"]
    assert replicas(pair.ours(*flags)) == replicas(pair.theirs(*flags))
    assert "no live broker 7" in pair.both_refuse("--describe", "--broker-list", "7")
