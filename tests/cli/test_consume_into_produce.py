"""`beck consume -g | beck produce` commits only what has been written at the destination."""

import contextlib
import os
import random
import signal
import time

import pytest

from support.broker import BeckBroker
from support.command import BECK, run
from support.names import unique_name
from support.pipelines import MANY, create, lag, piped, write
from support.transactional_produce import written
from support.waiting import PATIENCE_SECONDS, wait_until

FAULTS = int(os.environ.get("BECK_PIPELINE_FAULTS", 100))
SEED = int(os.environ.get("BECK_FAULT_SEED", 1))


@contextlib.contextmanager
def pipeline(source, consuming, destination, producing):
    with piped(source, "consume", *consuming) as consumer:
        with piped(destination, "produce", *producing, stdin=consumer.stdout) as producer:
            consumer.stdout.close()
            yield consumer, producer


def copy(broker, consuming, producing):
    """Returns the two exit statuses, and what produce said."""
    with pipeline(broker, consuming, broker, producing) as (consumer, producer):
        codes = consumer.wait(PATIENCE_SECONDS), producer.wait(PATIENCE_SECONDS)
        return *codes, producer.stderr.read()


def shell(broker, script, **variables):
    variables |= {"BECK_BOOTSTRAP_SERVER": broker.address, "PATH": f"{BECK.parent}:/usr/bin:/bin"}
    return run("sh", "-c", script, env=variables)


def contents(broker, topic):
    return broker.beck("consume", topic, "-e").lines


@pytest.mark.parametrize("form", [[], ["--json"]], ids=["lines", "json"])
@pytest.mark.parametrize("transactional", [False, True])
def test_a_whole_copy_is_committed(broker, long_topic, topic, group, form, transactional):
    producing = [topic, *form, *(["--transactional-id", topic] if transactional else [])]
    for _ in range(2):
        assert copy(broker, [long_topic, "-g", group, "-e", *form], producing) == (0, 0, "")
    assert contents(broker, topic) == MANY


def test_records_that_the_destination_refuses_are_not_committed(broker, topic, group):
    keys = ["a", "b", None, "c"]
    write(broker, topic, [{"key": key, "value": str(i)} for i, key in enumerate(keys)])
    compacted = unique_name()
    create(broker, compacted, 1, "--config", "cleanup.policy=compact")
    member = [topic, "-g", group, "-e"]
    assert copy(broker, [*member, "--json"], [compacted, "--json"])[:2] == (0, 1)
    assert broker.beck("consume", *member).lines == ["2", "3"]


def test_without_acknowledgements_only_a_whole_copy_is_committed(broker, topic, group):
    broker.beck("produce", topic, stdin="no key")
    create(broker, compacted := unique_name(), 1, "--config", "cleanup.policy=compact")
    member = [topic, "-g", group, "-e"]
    assert copy(broker, member, [compacted, "-X", "acks=0"])[:2] == (0, 1)
    assert copy(broker, member, [plain := unique_name(), "-X", "acks=0"])[:2] == (0, 0)
    assert broker.beck("consume", *member).lines == []
    wait_until(lambda: contents(broker, plain) == ["no key"])


def test_the_next_run_starts_at_a_bad_line(broker, topic, group):
    broker.beck("produce", topic, stdin="a:1\nb:2\nno key\nc:3")
    member = [topic, "-g", group, "-e"]
    assert copy(broker, member, [unique_name(), "-K:"])[:2] == (0, 1)
    assert broker.beck("consume", *member).lines == ["no key", "c:3"]


def test_a_line_that_was_skipped_on_request_is_committed(broker, topic, group):
    broker.beck("produce", topic, stdin="a:1\nno key")
    member = [topic, "-g", group, "-e"]
    assert copy(broker, member, [unique_name(), "-K:", "--skip-invalid"])[:2] == (0, 1)
    assert broker.beck("consume", *member).lines == []


def test_an_aborted_transaction_commits_nothing(broker, topic, group):
    broker.beck("produce", topic, stdin="a:1\nno key")
    member = [topic, "-g", group, "-e"]
    producing = [unique_name(), "-K:", "--sync", "--transactional-id", topic]
    assert copy(broker, member, producing)[:2] == (0, 1)
    assert broker.beck("consume", *member).lines == ["a:1", "no key"]


@pytest.mark.parametrize("grouped", [False, True])
def test_a_transaction_is_aborted_when_its_consume_fails(broker, topic, group, grouped):
    broker.beck("produce", topic, stdin="ab\nodd")
    shorts = "org.apache.kafka.common.serialization.ShortDeserializer"
    target = unique_name()
    create(broker, target)
    consuming = [topic, "--from-beginning", *(["-g", group] if grouped else [])]
    producing = [target, "--transactional-id", topic]
    with pipeline(broker, consuming, broker, producing) as (consumer, producer):
        wait_until(lambda: len(written(broker, target)) == 2)
        consumer.kill()
        assert producer.wait(PATIENCE_SECONDS) == 1
        assert "did not finish" in producer.stderr.read()
    failing = [
        topic,
        "-e",
        *(["-g", unique_name("g")] if grouped else []),
        "--value-deserializer",
        shorts,
    ]
    assert copy(broker, failing, producing)[:2] == (1, 1)
    late = f"beck consume {' '.join(failing)} | (sleep 0.5; ! beck produce {' '.join(producing)})"
    shell(broker, late)
    assert contents(broker, target) == []


def test_an_endless_copy_commits_as_it_goes(broker, topic, group):
    broker.beck("produce", topic, stdin="a\nb")
    consuming = [topic, "-g", group, "--from-beginning", "-X", "auto.commit.interval.ms=50"]
    with pipeline(broker, consuming, broker, [unique_name()]) as (consumer, producer):
        wait_until(lambda: lag(broker, group) == 0)
        consumer.terminate()
        assert (consumer.wait(PATIENCE_SECONDS), producer.wait(PATIENCE_SECONDS)) == (0, 0)


def test_writers_that_follow_one_another_each_learn_their_own_part(broker, topic, group):
    first, second = unique_name(), unique_name()
    broker.beck("produce", first, stdin="a:1\nb:2")
    broker.beck("produce", second, stdin="c:3\nno key\nd:4")
    each = f"beck consume {first} -g {group} -e; beck consume {second} -g {group} -e"
    shell(broker, f"! (echo long-heading:0; {each}) | beck produce {topic} -K:")
    assert contents(broker, topic) == ["0", "1", "2", "3"]
    assert broker.beck("consume", first, second, "-g", group, "-e").lines == ["no key", "d:4"]


def test_a_parent_that_holds_the_pipe_does_not_hang_a_transaction(broker, topic, group):
    broker.beck("produce", topic, stdin="a")
    script = f"(beck consume {topic} -g {group} -e; true) | beck produce $T --transactional-id $T"
    assert "will deliver it again" in shell(broker, script, T=unique_name()).stderr
    assert broker.beck("consume", topic, "-g", group, "-e").lines == ["a"]


def test_nothing_is_missing_after_interruptions_kills_and_stalls(broker, topic, group, tmp_path):
    """Each round has new records, and ends by a fault at some moment while they are copied."""
    rng, count = random.Random(SEED), 0
    create(broker, topic, 3)
    # A static member takes the place of a killed one at once.
    consuming = [topic, "-g", group, "-e", "-X", "group.instance.id=copier"]
    consuming += ["-X", "auto.commit.interval.ms=1"]
    stops = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]

    def strike(consumer, producer, far):
        sides = rng.choice([[consumer], [producer], [consumer, producer]])
        stalled = rng.choice([None, None, consumer, producer, far])
        if stalled:
            os.kill(stalled.pid, signal.SIGSTOP)
            time.sleep(rng.uniform(0, 0.05))
        how = rng.choice(stops)
        for side in sides:
            side.send_signal(how)
        if stalled:
            time.sleep(rng.uniform(0, 0.05))
            if stalled is far and rng.random() < 0.5:
                producer.kill()  # What it has read never arrives.
            with contextlib.suppress(ProcessLookupError):
                os.kill(stalled.pid, signal.SIGCONT)

    with BeckBroker(tmp_path / "far", {"transaction.state.log.num.partitions": 1}) as far:
        create(far, topic, 2)
        log = far.data_dir

        def size():
            return sum(path.stat().st_size for path in log.glob(f"{topic}-*/*.log"))

        interrupted = 0
        for _ in range(FAULTS):
            lines = [f"{i}:{i:0200}" for i in range(count, count + 3000)]
            count += len(lines)
            broker.beck("produce", topic, "-K:", stdin="\n".join(lines))
            form = rng.choice(["--json", "-K:"])
            producing = [topic, form, "-X", "batch.size=2000", "-X", "buffer.memory=200000"]
            producing += rng.choice([[], [], ["--transactional-id", topic]])
            goal = size() + rng.randrange(400_000)
            with pipeline(broker, [*consuming, form], far, producing) as (consumer, producer):
                while size() < goal and producer.poll() is None:
                    time.sleep(0.001)
                strike(consumer, producer, far.process)
                codes = consumer.wait(PATIENCE_SECONDS), producer.wait(PATIENCE_SECONDS)
                interrupted += codes != (0, 0)
        assert interrupted > FAULTS / 2
        last = [topic, "--json", "--transactional-id", topic]
        with pipeline(broker, [*consuming, "--json"], far, last) as (consumer, producer):
            assert (consumer.wait(PATIENCE_SECONDS), producer.wait(PATIENCE_SECONDS)) == (0, 0)
        copied = set(far.beck("consume", topic, "-e", "-K:").lines)
    expected = {f"{i}:{i:0200}" for i in range(count)}
    assert (len(expected - copied), len(copied - expected)) == (0, 0)
    assert lag(broker, group) == 0
