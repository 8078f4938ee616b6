"""What produce and consume refuse, hide or point out under beck's name."""

import json
import re
import time

import pytest

from support.command import BECK, run, run_beck
from support.names import unique_name
from support.pipelines import Screen, create, lag, piped, start, values, write
from support.queues import BRISK_GROUPS
from support.script_names import run_as_script
from support.terminal import OnTerminal
from support.transactional_produce import abort, commit, open_transaction
from support.waiting import PATIENCE_SECONDS, wait_until

DAY_MS = 24 * 3600 * 1000


def aged(days, value):
    return json.dumps({"timestamp": int(time.time() * 1000 - days * DAY_MS), "value": value}) + "\n"


def test_aborted_records_are_hidden_except_under_the_scripts_name(broker, topic, group):
    create(broker, topic)
    abort(broker, topic, topic, ["aborted"])
    commit(broker, topic, topic, ["paid"])
    assert broker.beck("consume", topic, "-e").lines == ["paid"]
    assert broker.beck("consume", topic, "-e", "-g", group, "--exec", "cat").stdout == "paid"
    assert run_beck("consume", topic, "--data-dir", broker.data_dir).lines == ["paid"]
    both = ["aborted", "paid"]
    assert broker.beck("consume", topic, "-e", "-Xisolation.level=read_uncommitted").lines == both
    flags = ["--topic", topic, "--from-beginning", "--max-messages", 2]
    assert run_as_script(broker, "console-consumer", *flags).lines == both


def test_an_open_transaction_that_holds_consume_back_is_named(broker, topic):
    broker.beck("produce", topic, stdin="plain")
    held = f"{topic}-0 is held back at offset 1, where a transaction is open"
    with open_transaction(broker, topic, topic, ["open"]):
        with start(broker, "consume", topic, "--from-beginning") as consumer:
            consumer.wait_until(lambda: held in consumer.stderr)
            assert consumer.lines == ["plain"]
        ended = broker.beck("consume", topic, "--from-beginning", "--timeout-ms", 1500)
        assert ended.stderr.count(held) == 1


def test_a_record_that_retention_has_expired_is_refused(broker, topic):
    create(broker, topic, 1, "--config", f"retention.ms={7 * DAY_MS}")
    lines = aged(6, "young") + aged(30, "old") + aged(0, "later")
    refused = broker.beck("produce", topic, "--json", stdin=lines, code=1).stderr
    assert re.fullmatch(r"beck: line 2: .*retention\.ms.*7d.*--allow-expired\n", refused)
    assert values(broker, topic) == ["young"]
    broker.beck("produce", topic, "--json", "--skip-invalid", stdin=lines, code=1)
    broker.beck("produce", topic, "--json", "--allow-expired", stdin=lines)
    assert values(broker, topic) == ["young", "young", "later", "young", "old", "later"]


def test_the_retention_of_a_topic_that_produce_creates_counts_too(beck, topic):
    assert "retention.ms" in beck.beck("produce", topic, "--json", stdin=aged(8, ""), code=1).stderr


@pytest.mark.parametrize(
    "setting",
    ["retention.ms=-1", "cleanup.policy=compact", "message.timestamp.type=LogAppendTime"],
)
def test_an_old_record_is_written_where_it_would_be_kept(broker, topic, setting):
    create(broker, topic, 1, "--config", setting)
    broker.beck("produce", topic, "--json", stdin='{"timestamp":1,"key":"k","value":"old"}')
    assert values(broker, topic) == ["old"]


@pytest.mark.parametrize("source", ["pipe", "file", "consume"])
def test_too_few_partitions_are_noticed_before_anything_is_written(broker, topic, source, tmp_path):
    given = [{"partition": 0, "value": "x" * 1000}] * 3000 + [{"partition": 2, "value": "last"}]
    text = "\n".join(map(json.dumps, given))
    create(broker, topic, 2)
    producing = ["produce", topic, "--json", "--keep-partition"]
    # From a file and from consume it knows sooner than its buffer is full.
    small = ["-X", "buffer.memory=2000000"]

    def refusal(stdin):
        with piped(broker, *producing, *small, stdin=stdin) as producer:
            assert producer.wait(PATIENCE_SECONDS) == 1
            return producer.stderr.read()

    if source == "pipe":
        said = broker.beck(*producing, stdin=text, code=1).stderr
    elif source == "file":
        (tmp_path / "records").write_text(text)
        with (tmp_path / "records").open() as file:
            said = refusal(file)
    else:
        create(broker, wide := unique_name(), 3)
        write(broker, wide, given)
        with piped(broker, "consume", wide, "-e", "--json") as consumer:
            said = refusal(consumer.stdout)
    assert "has no partition 2; it has 0 to 1" in said
    assert said.endswith("; nothing was written\n")
    assert values(broker, topic) == []


def test_a_file_is_written_whole_after_its_partitions_are_checked(broker, topic, tmp_path):
    create(broker, topic, 2)
    path = tmp_path / "records"
    path.write_text('not for beck\n{"partition":1,"value":"a"}\n{"partition":0,"value":"b"}\n')
    script = '{ read -r skipped; "$@"; } <"$0"'
    producing = [BECK, "produce", topic, "--json", "--keep-partition", "-b", broker.address]
    run("sh", "-c", script, path, *producing)
    assert sorted(values(broker, topic)) == ["a", "b"]


def test_a_wide_subscription_commits(broker, group):
    """The group's name is in each partition's record, so a long one makes the commit as large."""
    topic, group = unique_name().ljust(240, "t"), group.ljust(20_000, "g")
    create(broker, topic, 100)
    write(broker, topic, [{"partition": i, "value": "v"} for i in range(100)])
    assert len(broker.beck("consume", topic, "-g", group, "-e").lines) == 100
    assert broker.beck("consume", topic, "-g", group, "-e").lines == []


@pytest.mark.parametrize("grouped", [False, True])
def test_consume_creates_no_topic_and_reads_a_later_one_from_its_start(
    broker, topic, group, grouped
):
    with start(broker, "consume", topic, "-n", 2, *(["-g", group] if grouped else [])) as consumer:
        consumer.wait_until(lambda: "does not exist" in consumer.stderr)
        assert topic not in broker.beck("topics").lines
        broker.beck("produce", topic, stdin="a\nb")
        assert (consumer.wait(), consumer.lines) == (0, ["a", "b"])


def test_a_group_whose_offset_was_deleted_gets_the_records_that_are_left(broker, topic, group):
    broker.beck("produce", topic, stdin="a\nb\nc\nd")
    assert broker.beck("consume", topic, "-g", group, "-e", "-n", 1).lines == ["a"]
    broker.beck("delete-records", topic, "--before-offset", 2)
    assert broker.beck("consume", topic, "-g", group, "-n", 2).lines == ["c", "d"]
    past_the_end = ["-p", 0, "--offset", 9, "--timeout-ms", 1000]
    assert broker.beck("consume", topic, *past_the_end).lines == []


def test_a_group_reads_a_partition_that_was_added_while_it_was_stopped(broker, topic, group):
    broker.beck("produce", topic, stdin="old")
    broker.beck("consume", topic, "-g", group, "-e")
    broker.beck("topics", "alter", topic, "--partitions", 2)
    broker.beck("produce", topic, "-p", 1, stdin="first")
    resumed = broker.beck("consume", topic, "-g", group, "-n", 1, "--exec", "cat")
    assert (resumed.stdout, resumed.stderr) == ("first", "")


def test_a_timeout_before_the_end_is_a_failure(broker, topic, group):
    broker.beck("produce", topic, stdin="a")
    with start(broker, "consume", topic, "-g", group, "--from-beginning") as killed:
        killed.wait_until(lambda: killed.lines)
    outcome = broker.beck("consume", topic, "-g", group, "-e", "--timeout-ms", 1000, code=1)
    assert "passed before the end was reached" in outcome.stderr


def test_a_look_at_the_tail_does_not_move_the_group_of_the_default_file(broker, topic, tmp_path):
    broker.beck("produce", topic, stdin="a\nb")
    (tmp_path / "client").write_text(f"group.id={topic}\n")
    look, env = ["consume", topic, "-e", "--tail", 1], {"BECK_CLIENT_CONFIG": tmp_path / "client"}
    assert broker.beck(*look, env=env).lines == ["b"]
    assert broker.beck("consume", topic, "-e", env=env).lines == ["a", "b"]


def test_a_pattern_that_matches_nothing_is_pointed_out(broker, topic):
    assert "no topic matches" in broker.beck("consume", "--include", topic, "-e").stderr


def test_the_script_still_creates_a_topic(broker, topic):
    flags = ["--topic", topic, "--timeout-ms", 1000]
    run_as_script(broker, "console-consumer", *flags, code=None)
    wait_until(lambda: topic in broker.beck("topics").lines)


def test_a_new_groups_start_is_committed_before_a_kill_can_lose_it(broker, topic, group):
    broker.beck("produce", topic, stdin="earlier")
    with start(broker, "consume", topic, "-g", group, "-X", "auto.commit.interval.ms=900000"):
        wait_until(lambda: lag(broker, group) == 0)


@pytest.mark.parametrize("answer", [b"y", b"n", b""])
@pytest.mark.parametrize("feed", ["echo x |", ""], ids=["piped", "typed"])
def test_produce_asks_before_it_creates_a_near_miss(broker, topic, answer, feed):
    create(broker, topic)
    typo = topic + "s"
    command = ["sh", "-c", f'{feed} "$@"', "sh", str(BECK), "produce", typo, "-b", broker.address]
    with OnTerminal(command, {}) as terminal:
        terminal.read_until(f"but '{topic}' does. Create '{typo}'? [y/N]".encode())
        terminal.type(answer + b"\nx\n\x04")
        assert terminal.wait() == (0 if answer == b"y" else 1)
    if answer == b"y":
        assert values(broker, typo) == ["x"]
    else:
        assert typo not in broker.beck("topics").lines


def test_consume_says_on_a_terminal_that_it_starts_at_the_end(broker, topic):
    broker.beck("produce", topic, stdin="a\nb")
    with Screen() as screen, piped(broker, "consume", topic, stderr=screen.device):
        screen.read_until(b"after 2 earlier records; --from-beginning")
    assert "earlier" not in broker.beck("consume", topic, "--timeout-ms", 200).stderr


def test_a_new_worker_says_what_it_skips_and_how_to_get_it(broker, topic, group):
    broker.beck("produce", topic, stdin="a\nb\nc")
    worker = ["consume", topic, "-g", group, "--exec", "cat"]
    with start(broker, *worker) as first:
        first.wait_until(lambda: lag(broker, group) == 0)
        assert first.stop() == 0
        assert "skipping 3 earlier records" in first.stderr
        broker.beck(*re.search("'beck (.*)'", first.stderr)[1].split())
    again = broker.beck(*worker, "-n", 3)
    assert (again.stdout, again.stderr) == ("abc", "")


def test_a_share_group_gets_the_first_records_of_an_added_partition(start_beck, topic, group):
    node = start_beck(BRISK_GROUPS)
    node.beck("produce", topic, stdin="earlier")
    member = ["share-consume", topic, "-g", group]
    assert node.beck(*member, "--timeout-ms", 500).lines == []
    node.beck("topics", "alter", topic, "--partitions", 2)
    node.beck("produce", topic, "-p", 1, stdin="first")
    again = node.beck(*member, "--timeout-ms", 2000)
    assert again.lines == ["first"]
