"""beck copy between two brokers."""

import json
import random
import signal
import struct
import time

import pytest

from support.broker import BeckBroker
from support.command import BECK, run_beck
from support.copies import DAY_MS, contents, own_settings, set_offsets, status, topics, unread
from support.names import unique_name
from support.pipelines import BROKER_SETTINGS, MANY, create, start, values, write
from support.secured import Listeners, as_flags, login, saved
from support.segments import batch, legacy_batch, write_segment
from support.terminal import OnTerminal
from support.transactional_produce import abort, commit, end_input, open_transaction
from support.waiting import wait_until


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    with BeckBroker(tmp_path_factory.mktemp("other") / "data", BROKER_SETTINGS) as node:
        yield node


@pytest.fixture
def copy(broker, other):
    return lambda *words, **options: broker.beck("copy", *words, "--to", other.address, **options)


def now_ms():
    return int(time.time() * 1000)


def put(broker, topic, *lines):
    broker.beck("produce", topic, stdin="".join(f"{line}\n" for line in lines))


def stamped(*times):
    return [{"partition": 0, "timestamp": each, "value": str(each)} for each in times]


def with_gaps(broker, topic):
    """Six committed records among markers and aborted ones."""
    create(broker, topic)
    put(broker, topic, "a")
    commit(broker, topic, topic, ["b", "c"])
    abort(broker, topic, topic, ["no", "never"])
    commit(broker, topic, topic, ["d"])
    put(broker, topic, "e")
    commit(broker, topic, topic, ["f"])


def test_records_arrive_with_all_that_they_have_in_a_topic_like_the_source(
    broker, other, copy, topic
):
    create(broker, topic, 3, "--config", "retention.ms=-1", "--config", "segment.ms=123456")
    headers = [{"key": "h", "value": None}, {"key": "h", "value": {"base64": "/w=="}}]
    given = [
        {
            "partition": 2,
            "timestamp": 5,
            "key": {"base64": "AP8="},
            "value": "",
            "headers": headers,
        },
        {"partition": 2, "timestamp": 3, "key": "gone", "value": None},
        {"partition": 0, "timestamp": 4, "value": "no key"},
    ]
    write(broker, topic, given)

    assert copy(topic).stdout == "copied 3 records of 1 topic\n"

    assert contents(other, topic) == contents(broker, topic)
    assert own_settings(other, topic) == own_settings(broker, topic)
    assert len(other.beck("get-offsets", topic).lines) == 3


def batches_of(broker, topic):
    log = broker.data_dir / f"{topic}-0" / f"{0:020}.log"
    data, found = log.read_bytes(), []
    while data:
        (length,) = struct.unpack_from(">i", data, 8)
        (attributes,) = struct.unpack_from(">h", data, 21)
        if not attributes & 0x20:
            found.append((attributes & 7, data[61 : 12 + length]))
        data = data[12 + length :]
    return found


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_compressed_batches_are_passed_on_byte_for_byte(broker, other, copy, topic, codec):
    generator = random.Random(1)
    lines = "".join(f"{generator.getrandbits(64)}\n" for _ in range(3000))
    for _ in range(2):
        broker.beck("produce", topic, "-z", codec, "-X", "linger.ms=5000", stdin=lines)
    copy(topic)
    assert batches_of(other, topic) == batches_of(broker, topic)


def test_small_batches_are_merged_and_keep_their_codec(broker, other, copy, topic):
    broker.beck("produce", topic, "-z", "zstd", "-X", "batch.size=1", stdin="\n".join(MANY[:200]))
    copy(topic)
    assert values(other, topic) == MANY[:200]
    assert {codec for codec, _ in batches_of(other, topic)} == {4}
    assert len(batches_of(other, topic)) < 20


def test_a_second_run_copies_only_what_is_new_whichever_command_names_the_topic(
    broker, other, copy, topic
):
    with_gaps(broker, topic)
    copy(topic)
    put(broker, topic, "g")
    outcome = status(copy("--include", topic, "--json"))
    assert (outcome["written"], outcome["resumed"], outcome["exactly_once"]) == (1, True, True)
    assert status(copy(topic, "--json"))["written"] == 0
    assert values(other, topic) == list("abcdefg")


def test_an_open_transaction_stops_a_partition_until_a_later_run(broker, other, copy, topic):
    put(broker, topic, "before")
    with open_transaction(broker, topic, topic, ["inside"]) as producer:
        held = copy(topic, "--json")
        assert "where a transaction is open" in held.stderr
        assert status(held)["lag"] == 1
        assert values(other, topic) == ["before"]
        end_input(producer)
    copy(topic)
    assert values(other, topic) == ["before", "inside"]


def test_after_each_kill_the_same_command_goes_on(broker, other, copy, topic):
    create(broker, topic, 3)
    for part in range(5):
        put(broker, topic, *(f"{part}{line}" for line in MANY))
        before = other.beck("get-offsets", topic, code=None).stdout
        with start(broker, "copy", topic, "--to", other.address, "--follow") as copier:
            copier.wait_until(
                lambda b=before: other.beck("get-offsets", topic, code=None).stdout != b
            )
    copy(topic)
    assert contents(other, topic) == contents(broker, topic)


@pytest.mark.parametrize("flags", [(), ("--include",)])
def test_a_second_copy_fences_an_idle_first(broker, other, copy, topic, flags):
    put(broker, topic, "a")
    with start(broker, "copy", topic, "--to", other.address, "--follow") as first:
        first.wait_until(lambda: "lag 0" in first.stdout)
        copy(*flags, topic)
        assert first.wait() == 1
        assert "fenced" in first.stderr
    assert values(other, topic) == ["a"]


def test_another_copys_open_transaction_does_not_hide_the_progress(broker, other, copy, topic):
    put(broker, topic, "a")
    copy(topic)
    with open_transaction(other, "_beck_copy_progress", topic, ["k:v"], "-K:"):
        put(broker, topic, "b")
        copy(topic)
        copy(topic)
    assert values(other, topic) == ["a", "b"]
    other.beck("transactions", "terminate", topic)


def test_a_group_at_any_offset_gets_the_same_next_record(broker, other, copy, topic):
    with_gaps(broker, topic)
    copy(topic)
    put(broker, topic, "g")
    groups = [f"{topic}-{offset}" for offset in range(14)]
    for offset, group in enumerate(groups):
        set_offsets(broker, group, topic, offset)

    assert status(copy(topic, "--groups", "--json"))["groups"] == len(groups)

    places = [unread(broker, group, topic) for group in groups]
    assert {len(each) for each in places} == set(range(8))
    assert [unread(other, group, topic) for group in groups] == places
    row = json.loads(other.beck("consumer-groups", "describe", groups[-1], "--json").stdout)
    assert f"{topic}:0:{row['offset']}" == other.beck("get-offsets", topic).stdout.strip()


def test_files_in_the_old_formats_are_copied(other, tmp_path, topic):
    folder = tmp_path / "data" / f"{topic}-0"
    folder.mkdir(parents=True)
    log = legacy_batch(0, 0, b"zero") + legacy_batch(1, 1, b"one") + batch(2, [(b"k", b"two")])
    write_segment(folder, log)
    flags = ("--data-dir", folder.parent, "--to", other.address)
    assert "--config retention.ms=-1" in run_beck("copy", topic, *flags, code=1).stderr
    for _ in range(2):
        run_beck("copy", topic, *flags, "--config", "retention.ms=-1")
    assert values(other, topic) == ["zero", "one", "two"]


def test_a_group_follows_the_source_back_but_is_not_taken_back_from_where_it_has_read(
    broker, other, copy, topic, group
):
    put(broker, topic, *"abcdef")
    for offset, expected in (4, "ef"), (1, "bcdef"):
        set_offsets(broker, group, topic, offset)
        copy(topic, "--groups")
        assert unread(other, group, topic) == list(expected)

    other.beck("consume", topic, "-g", group, "-n", 3)
    copy(topic, "--groups")
    set_offsets(broker, group, topic, 2)
    assert f"group '{group}' is left where it is" in copy(topic, "--groups", code=1).stderr
    assert unread(other, group, topic) == list("ef")


def test_a_group_with_members_in_the_destination_is_left_alone(broker, other, copy, topic, group):
    put(broker, topic, *"abc")
    set_offsets(broker, group, topic, 1)
    put(other, f"{topic}-other", "x")
    with start(other, "consume", f"{topic}-other", "-g", group, "--from-beginning") as member:
        member.wait_until(lambda: member.lines)
        assert "it has members in the destination" in copy(topic, "--groups", code=1).stderr
    assert values(other, topic) == list("abc")


def test_following_takes_up_new_records_partitions_topics_and_commits(broker, other, topic, group):
    flags = ("--include", f"{topic}.*", "--to", other.address, "--groups", "--follow", "--json")
    put(broker, topic, "a", "b")
    with start(broker, "copy", *flags) as copier:

        def has(**wanted):
            return copier.lines and wanted.items() <= json.loads(copier.lines[-1]).items()

        copier.wait_until(lambda: has(written=2, lag=0))
        broker.beck("topics", "alter", topic, "--partitions", 2)
        broker.beck("produce", topic, "-p", 1, stdin="c\n")
        put(broker, f"{topic}-new", "d")
        set_offsets(broker, group, topic, 1)
        copier.wait_until(lambda: has(written=4, lag=0, topics=2, groups=1))
        assert unread(other, group, topic) == ["b"]
        assert copier.stop(signal.SIGINT) == 0
    for name in topic, f"{topic}-new":
        assert contents(other, name) == contents(broker, name)


def test_a_pattern_within_one_cluster_does_not_copy_the_copies(broker, topic):
    put(broker, topic, "a")
    put(broker, f"x-own-{topic}", "a")
    for _ in range(2):
        broker.beck("copy", "--include", f".*{topic}", "--prefix", "x-")
    starts = {name.removesuffix(topic) for name in topics(broker) if topic in name}
    assert starts == {"", "x-", "x-own-", "x-x-own-"}


def test_time_bounds_cut_as_in_consume_even_past_newer_markers(broker, other, copy, topic):
    create(broker, topic, 1, "--config", "retention.ms=-1")
    base = 1_700_000_000_000
    for times in (10, 20), (30, 15), (40, 25):
        lines = [json.dumps(each) for each in stamped(*(base + each for each in times))]
        commit(broker, topic, topic, lines, "--json")
    bounds = ("--since", base + 21, "--until", base + 40)
    copy(topic, *bounds)
    assert values(other, topic) == [str(base + 30), str(base + 15)]
    assert values(other, topic) == broker.beck("consume", topic, *bounds).lines
    assert "without the records before that" in copy(topic).stderr
    assert values(other, topic) == [str(base + each) for each in (30, 15, 40, 25)]


def test_the_same_since_never_skips_ahead(broker, other, copy, topic):
    create(broker, topic)
    copy(topic)
    copy(topic, "--since", "1h")
    broker.beck("topics", "alter", topic, "--partitions", 2)
    late = [{"partition": n, "timestamp": now_ms() - DAY_MS, "value": str(n)} for n in (0, 1)]
    write(broker, topic, late)
    copy(topic, "--since", "1h")
    assert sorted(values(other, topic)) == ["0", "1"]
    write(broker, topic, late)
    assert "skips ahead" in copy(topic, "--since", "2h").stderr
    assert len(values(other, topic)) == 2


def test_an_until_in_the_future_follows_until_then(broker, other, topic):
    put(broker, topic, "a")
    until = now_ms() + DAY_MS // 48
    with start(broker, "copy", topic, "--to", other.address, "--until", until) as copier:
        copier.wait_until(lambda: "lag 0" in copier.stdout)
        put(broker, topic, "b")
        wait_until(lambda: values(other, topic) == ["a", "b"])
        assert copier.stop() == 128 + signal.SIGTERM


REFUSALS = {
    "retention.ms=86400000": "would delete offset 0",
    "retention.bytes=100": "would delete records",
    "max.message.bytes=1000": "would refuse offset 2",
    "message.timestamp.before.max.ms=86400000": "which is older than",
    "message.timestamp.after.max.ms=1000": "in the future",
    "message.timestamp.type=LogAppendTime": "would replace the records' timestamps",
    "cleanup.policy=compact": "only the last record of each key",
}


@pytest.mark.parametrize(
    ("setting", "exists"),
    [(each, True) for each in REFUSALS]
    + [(each, False) for each in REFUSALS if "type" not in each],
)
def test_a_destination_that_would_lose_or_refuse_records_is_refused_first(
    broker, other, copy, topic, setting, exists
):
    create(broker, topic)
    large = {"partition": 0, "value": "x" * 2000}
    write(broker, topic, [*stamped(now_ms() - 2 * DAY_MS, now_ms() + 600_000), large])
    if exists:
        create(other, topic, 1, "--config", setting)
    flags = () if exists else ("--config", setting)
    assert REFUSALS[setting] in copy(topic, *flags, code=1).stderr
    if exists:
        assert other.beck("get-offsets", topic).lines == [f"{topic}:0:0"]
    else:
        assert topic not in topics(other)


def test_a_stricter_destination_is_accepted_if_the_records_fit(broker, other, copy, topic):
    put(broker, topic, *MANY[:100])
    limits = ("retention.ms=1h", "retention.bytes=1MiB", "max.message.bytes=1000")
    create(other, topic, 1, *(word for each in limits for word in ("--config", each)))
    copy(topic)
    assert values(other, topic) == MANY[:100]


def test_a_new_topic_gets_the_limits_that_its_source_inherits(start_beck, other, topic):
    source = start_beck({"log.retention.ms": -1, "message.max.bytes": 20 << 20})
    create(source, topic, 1)
    write(source, topic, stamped(1_000_000))
    room = ("-X", f"max.request.size={20 << 20}")
    source.beck("produce", topic, *room, stdin="x" * (12 << 20))
    source.beck("copy", topic, "--to", other.address)
    assert contents(other, topic) == contents(source, topic)
    inherited = {"retention.ms": "-1", "max.message.bytes": str(20 << 20)}
    assert own_settings(other, topic) == own_settings(source, topic) | inherited


def test_a_source_with_append_times_keeps_them(broker, other, copy, topic):
    create(broker, topic, 1, "--config", "message.timestamp.type=LogAppendTime")
    broker.beck("produce", topic, "-z", "zstd", stdin="\n".join(MANY))
    assert "without message.timestamp.type=LogAppendTime" in copy(topic).stderr
    assert contents(other, topic) == contents(broker, topic)


def test_other_records_in_the_destination_need_append_at_the_start_and_later(
    broker, other, copy, topic, group
):
    for own, theirs in ("a", "x"), ("b", "y"):
        put(broker, topic, own)
        put(other, topic, theirs)
        for flags in ("--dry-run",), ():
            assert "--append" in copy(topic, *flags, code=1).stderr
        copy(topic, "--append")
    set_offsets(broker, group, topic, 1)
    copy(topic, "--groups")
    assert values(other, topic) == list("xayb")
    assert unread(other, group, topic) == ["b"]


def test_too_few_partitions_are_refused(broker, other, copy, topic):
    create(broker, topic, 2)
    create(other, topic, 1)
    assert "--partitions 2" in copy(topic, code=1).stderr


def test_a_topic_that_is_made_anew_on_either_side_starts_afresh(broker, other, copy, topic):
    put(broker, topic, "a", "b")
    copy(topic)
    other.beck("topics", "delete", topic)
    copy(topic)
    assert values(other, topic) == ["a", "b"]
    broker.beck("topics", "delete", topic)
    put(broker, topic, "c", "d", "e")
    assert "did not come from this source" in copy(topic, code=1).stderr
    copy(topic, "--append")
    assert values(other, topic) == list("abcde")


def test_records_that_the_source_deleted_in_between_are_named(broker, other, copy, topic):
    put(broker, topic, "a")
    copy(topic)
    put(broker, topic, "b", "c", "d")
    broker.beck("delete-records", topic, "--before-offset", 3)
    assert "deleted the offsets 1 to 2 before" in copy(topic).stderr
    assert values(other, topic) == ["a", "d"]


def test_a_dry_run_changes_nothing(broker, start_beck, topic):
    put(broker, topic, "a")
    empty = start_beck()
    outcome = broker.beck("copy", topic, "--to", empty.address, "--dry-run")
    assert f"would create topic '{topic}'" in outcome.stderr
    assert topics(empty) == set()


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ([], 2, "name either a topic"),
        (["TOPIC"], 1, "both read and written"),
        (["TOPIC", "a b"], 1, "a b"),
        (["TOPIC", "__consumer_offsets"], 1, "not one that records can be copied into"),
        (["TOPICx", "new"], 1, "did you mean"),
        (["--include", "nothing-at-all", "--prefix", "x"], 1, "no topic matches"),
        (["TOPIC", "--rename", "other=new"], 1, "not among the topics"),
        (["TOPIC", "new", "--groups", "--exec", "cat"], 2, "--groups"),
        (["TOPIC", "new", "--exec", " "], 2, "empty command"),
        (["TOPIC", "new", "--to-property", "acks=1"], 2, "acks=all"),
    ],
)
def test_a_wrong_command_names_its_fault(broker, topic, words, code, message):
    put(broker, topic, "a")
    words = [word.replace("TOPIC", topic) for word in words]
    assert message in broker.beck("copy", *words, code=code).stderr


def test_without_the_right_to_transactions_it_says_at_least_once(
    broker, start_beck, tmp_path, topic
):
    listeners = Listeners(tmp_path)
    secured = start_beck(listeners.settings, port=listeners.ports["PLAINTEXT"])
    secured.beck(
        "acls", "add", "--allow-principal", "User:bob", "--topic", "*", "--operation", "All"
    )
    bob = listeners.client("LOGIN") | login("PLAIN", "bob")
    flags = ("--to-config", saved(tmp_path / "bob.properties", bob), "--json")
    for line in "ab":
        put(broker, topic, line)
        outcome = broker.beck("copy", topic, *flags)
        assert "at least once" in outcome.stderr
        assert not status(outcome)["exactly_once"]
    assert values(secured, topic) == ["a", "b"]


def test_the_destination_gets_nothing_of_the_sources_login(other, start_beck, tmp_path, topic):
    listeners = Listeners(tmp_path)
    secured = start_beck(listeners.settings, port=listeners.ports["PLAINTEXT"])
    put(secured, topic, "a")
    alice = listeners.client("LOGIN") | {"read-only": "true"}
    address = alice.pop("bootstrap.servers")
    variables = {"BECK_CLIENT_CONFIG": str(saved(tmp_path / "alice.properties", alice))}
    for flags, env in (as_flags(alice), {}), ((), variables):
        name = unique_name()
        run_beck("copy", topic, name, "-b", address, *flags, "--to", other.address, env=env)
        assert values(other, name) == ["a"]


def test_a_terminal_shows_the_time_left(broker, other, topic):
    for _ in range(3):
        put(broker, topic, *MANY)
    words = ["copy", topic, "-b", broker.address, "--to", other.address, "--exec", "sleep 1; cat"]
    with OnTerminal([str(BECK), *words], {}) as terminal:
        terminal.read_until(b"s left")
        assert terminal.wait() == 0


def test_a_pause_in_which_tombstones_may_have_gone_is_named(broker, copy, topic):
    create(
        broker, topic, 1, "--config", "cleanup.policy=compact", "--config", "delete.retention.ms=0"
    )
    notices = []
    for line in "a:1", "a:2":
        broker.beck("produce", topic, "-K:", stdin=line)
        notices.append("keeps tombstones for" in copy(topic).stderr)
    assert notices == [False, True]
