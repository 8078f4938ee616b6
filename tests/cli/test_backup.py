"""beck backup and beck restore."""

import json
import os
import shutil
import time

import pytest

from support.broker import BeckBroker
from support.command import run_beck
from support.copies import DAY_MS, contents, own_settings, set_offsets, status, topics, unread
from support.pipelines import BROKER_SETTINGS, MANY, create, records, start, values, write
from support.registry import RegistryBroker, as_json_input, avro_record, framed
from support.secured import AUTHORIZER
from support.transactional_produce import abort, commit, end_input, open_transaction
from support.waiting import wait_until

GUARDED = BROKER_SETTINGS | AUTHORIZER | {"super.users": "User:ANONYMOUS"}


class Files:
    """A directory, which the tools read as they would a broker."""

    def __init__(self, path):
        self.path = path

    def beck(self, subcommand, *arguments, **options):
        return run_beck(subcommand, *arguments, "--data-dir", self.path, **options)

    def snapshot(self):
        return {each: each.read_bytes() for each in self.path.rglob("*") if each.is_file()}


@pytest.fixture
def source(start_beck):
    return start_beck(GUARDED)


@pytest.fixture
def target(start_beck, tmp_path):
    return start_beck(GUARDED, tmp_path / "target")


@pytest.fixture
def saved(tmp_path):
    return Files(tmp_path / "backups" / "kafka")


@pytest.fixture
def back_up(source, saved):
    def run(*words):
        outcome = source.beck("backup", saved.path, *words, "--json")
        assert run_beck("verify", saved.path).stdout.startswith("No findings")
        assert list(saved.path.parent.glob(".*")) == []
        return outcome

    return run


def put(broker, topic, *lines):
    broker.beck("produce", topic, stdin="".join(f"{line}\n" for line in lines))


def test_a_backup_has_the_committed_records_at_their_offsets(source, saved, back_up):
    put(source, "t", "deleted", "a")
    source.beck("delete-records", "t", "--before-offset", 1)
    abort(source, "t", "x", ["no"])
    commit(source, "t", "x", ["b"])
    create(source, "empty", 2)
    set_offsets(source, "g", "t", 3)

    summary = status(back_up())

    assert (summary["new_records"], summary["topics"], summary["groups"]) == (2, 2, 1)
    assert records(saved, "t") == records(source, "t")
    for query in "earliest", "latest":
        asked = ("get-offsets", "t", "--time", query)
        assert saved.beck(*asked).stdout == source.beck(*asked).stdout
    assert unread(saved, "g", "t") == ["b"]
    assert saved.beck("consume", "t", "--isolation-level", "read_uncommitted").lines == ["a", "b"]


def test_everything_is_restored_and_a_second_restore_changes_nothing(
    source, target, saved, back_up
):
    create(
        source, "t", 3, "--config", "retention.ms=30d", "--config", "cleanup.policy=compact,delete"
    )
    commit(source, "t", "x", [f"{n % 7}:{n}" for n in range(50)], "-K:")
    source.beck("consume", "t", "-g", "g", "--from-beginning", "-n", 20)
    source.beck(
        "acls", "add", "--allow-principal", "User:ada", "--topic", "t", "--operation", "Read"
    )
    source.beck("configs", "alter", "--user-defaults", "--add-config", "producer_byte_rate=9e9")
    back_up()

    assert "added 1 ACL and 1 quota" in target.beck("restore", saved.path).stderr
    again = target.beck("restore", saved.path, "--json")

    assert (status(again)["written"], again.stderr) == (0, "")
    assert contents(target, "t") == contents(source, "t")
    assert own_settings(target, "t") == own_settings(source, "t")
    assert unread(target, "g", "t") == unread(source, "g", "t")
    export = ("export", "--only", "topics,acls,quotas")
    assert target.beck(*export).stdout == saved.beck(*export).stdout == source.beck(*export).stdout


def test_a_second_run_fetches_what_is_new_and_changes_no_old_file(source, saved, back_up):
    put(source, "large", *MANY)
    put(source, "small", "a")
    back_up()
    generation = Files(saved.path.with_name("monday"))
    shutil.copytree(saved.path, generation.path, copy_function=os.link)
    before = generation.snapshot()
    (saved.path / "NOTES").write_text("mine")

    for line in "bc":
        put(source, "large", line)
        put(source, "small", line)
        assert status(back_up())["new_records"] == 2

    assert generation.snapshot() == before
    assert (saved.path / "NOTES").read_text() == "mine"
    assert values(saved, "large") == [*MANY, "b", "c"]
    segments = {
        name: sorted((saved.path / f"{name}-0").glob("*.log")) for name in ("large", "small")
    }
    assert [len(each) for each in segments.values()] == [2, 1]
    assert segments["large"][0].samefile(generation.path / "large-0" / segments["large"][0].name)


def test_what_the_source_deletes_stays(source, target, saved, back_up):
    put(source, "t", "a", "b")
    put(source, "doomed", "x", "y")
    set_offsets(source, "g", "doomed", 1)
    back_up("t", "doomed")
    put(source, "t", "never saved", "c")
    source.beck("delete-records", "t", "--before-offset", 3)
    source.beck("topics", "delete", "doomed")
    source.beck("topics", "alter", "t", "--partitions", 2)

    notices = back_up("t", "doomed").stderr

    assert "t-0 has deleted the offsets 2 to 2 before" in notices
    assert "topic 'doomed' is gone" in notices
    target.beck("restore", saved.path)
    assert values(target, "t") == ["a", "b", "c"]
    assert unread(target, "g", "doomed") == ["y"]


def test_a_topic_that_was_made_anew_keeps_its_old_records_under_another_name(
    source, target, saved, back_up
):
    put(source, "t", "old", "older")
    set_offsets(source, "g", "t", 1)
    back_up()
    source.beck("topics", "delete", "t")
    put(source, "t", "a", "b", "c")

    assert "topic 't' was made anew" in back_up().stderr
    assert back_up().stderr == ""

    (kept,) = (name for name in topics(saved) if name.startswith("t.until-"))
    target.beck("restore", saved.path)
    assert values(target, "t") == ["a", "b", "c"]
    assert kept not in topics(target)
    target.beck("restore", saved.path, kept, "--rename", f"{kept}=before")
    assert unread(target, "g", "before") == ["older"]


def test_a_transaction_behind_an_open_one_is_whole_and_the_open_one_comes_later(
    source, saved, back_up
):
    create(source, "u")
    put(source, "t", "a")
    both = [json.dumps({"topic": name, "value": "both"}) for name in "tu"]
    with open_transaction(source, "t", "slow", ["open"]) as slow:
        source.beck("produce", "--json", "--transactional-id", "quick", stdin="\n".join(both))
        put(source, "t", "later")
        for _ in range(2):
            assert "t-0 is backed up only to offset 4" in back_up().stderr
            assert (values(saved, "t"), values(saved, "u")) == (["a", "both"], ["both"])
        end_input(slow)
    back_up()
    assert records(saved, "t") == records(source, "t")


def test_a_restore_that_lacks_an_open_transaction_is_not_continued_past_it(
    source, target, saved, back_up
):
    create(source, "t")
    with open_transaction(source, "t", "slow", ["open"]) as slow:
        commit(source, "t", "quick", ["behind"])
        back_up()
        for _ in range(2):
            target.beck("restore", saved.path)
        end_input(slow)
    back_up()
    assert "in order now" in target.beck("restore", saved.path, code=1).stderr
    assert "in order now" in source.beck("copy", "t", "--to", target.address, code=1).stderr
    target.beck("topics", "delete", "t")
    target.beck("restore", saved.path)
    assert values(target, "t") == ["open", "behind"]


def test_overlapping_transactions_do_not_make_a_topic_seem_shorter(source, saved, back_up):
    create(source, "t")
    with (
        open_transaction(source, "t", "a", ["a"]) as first,
        open_transaction(source, "t", "b", ["b"]) as second,
        open_transaction(source, "t", "c", ["c"]) as third,
    ):
        for producer, expected in (second, "b"), (first, "ab"), (third, "abc"):
            end_input(producer)
            assert back_up().stderr == ""
            assert values(saved, "t") == list(expected)


def test_a_group_with_members_does_not_keep_the_acls_from_being_restored(
    source, target, saved, back_up
):
    put(source, "t", "a")
    set_offsets(source, "g", "t", 1)
    source.beck(
        "acls", "add", "--allow-principal", "User:ada", "--topic", "t", "--operation", "Read"
    )
    back_up()
    put(target, "other", "x")
    with start(target, "consume", "other", "-g", "g", "--from-beginning") as member:
        member.wait_until(lambda: member.lines)
        assert "added 1 ACL" in target.beck("restore", saved.path, code=1).stderr


def test_a_served_backup_keeps_expired_and_superseded_records_and_forgets_visitors(
    source, saved, back_up
):
    brisk = {"log.retention.check.interval.ms": 20, "log.cleaner.backoff.ms": 20}
    settings = ("retention.ms=1h", "cleanup.policy=compact,delete", "min.cleanable.dirty.ratio=0")
    create(source, "t", 1, *(word for each in settings for word in ("--config", each)))
    witness = ("cleanup.policy=compact", "segment.ms=1", "min.cleanable.dirty.ratio=0")
    old = int(time.time() * 1000) - DAY_MS
    for _ in range(2):
        write(
            source,
            "t",
            [{"partition": 0, "key": "k", "value": n, "timestamp": old} for n in MANY[:5000]],
        )
        back_up()
    with BeckBroker(saved.path, brisk) as served:
        assert "in use by a broker" in source.beck("backup", saved.path, code=1).stderr
        create(served, "witness", 1, "--config", "retention.ms=1")
        put(served, "witness", "x")
        wait_until(lambda: values(served, "witness") == [], "a check of retention")
        create(served, "keys", 1, *(word for each in witness for word in ("--config", each)))

        def is_compacted():
            served.beck("produce", "keys", "-K:", stdin="k:v")
            return records(served, "keys")[0]["offset"] > 0

        wait_until(is_compacted, "a run of the cleaner")
        assert records(served, "t") == records(source, "t")
        served.beck("topics", "delete", "keys")
        served.beck("consume", "t", "-g", "visitor", "-e")
    put(source, "other", "a")
    assert status(back_up())["groups"] == 0
    assert records(saved, "t") == records(source, "t")


def written_to(saved):
    with BeckBroker(saved.path) as served:
        put(served, "t", "mine")


DAMAGES = {
    "a client has written": written_to,
    "has lost records": lambda saved: next(saved.path.glob("t-0/*.log")).write_bytes(b""),
    "t-0 is missing": lambda saved: shutil.rmtree(saved.path / "t-0"),
    "neither empty nor a backup": lambda saved: (saved.path / "backup.beck-saved").unlink(),
    "cannot read": lambda saved: (saved.path / "backup.beck-saved").write_text("{"),
    "notes is no part": lambda saved: (saved.path / "notes").mkdir(),
    "notes-2026 is no part": lambda saved: (saved.path / "notes-2026").mkdir(),
    "to-delete is no part": lambda saved: (saved.path / "to-delete").mkdir(),
}


@pytest.mark.parametrize("message", DAMAGES)
def test_a_backup_that_is_not_as_it_was_left_is_not_touched(source, saved, back_up, message):
    put(source, "t", "a")
    back_up()
    DAMAGES[message](saved)
    before = saved.snapshot()
    assert message in source.beck("backup", saved.path, code=1).stderr
    assert saved.snapshot() == before


def test_another_clusters_backup_and_a_brokers_own_directory_are_refused(
    source, target, saved, back_up
):
    back_up()
    assert "is a backup of cluster" in target.beck("backup", saved.path, code=1).stderr
    assert "neither empty nor" in target.beck("backup", source.data_dir, code=1).stderr
    assert "does not exist" in source.beck("backup", saved.path, "missing", code=1).stderr
    assert "no topic matches" in source.beck("backup", saved.path, "--include", "x", code=1).stderr


def test_a_link_to_the_backup_stays_a_link(source, saved, back_up, tmp_path):
    back_up()
    link = tmp_path / "link"
    link.symlink_to(saved.path)
    put(source, "t", "a")
    source.beck("backup", f"{link}/")
    assert link.is_symlink()
    assert values(saved, "t") == ["a"]


def test_a_restore_to_a_time_under_a_new_name_can_be_extended(source, saved, back_up):
    now = int(time.time() * 1000)
    create(source, "t")
    write(source, "t", [{"partition": 0, "timestamp": now + n, "value": str(n)} for n in range(4)])
    set_offsets(source, "g", "t", 3)
    back_up()
    for until, left in (2, []), (4, ["3"]):
        source.beck("restore", saved.path, "t", "--until", now + until, "--rename", "t=good")
        assert values(source, "good") == [str(n) for n in range(until)]
        assert unread(source, "g", "good") == left
    earlier = ("t", "--until", now + 3, "--rename", "t=good")
    assert (
        "already has records up to" in source.beck("restore", saved.path, *earlier, code=1).stderr
    )


def test_a_restore_refuses_other_records_and_records_that_would_expire(
    source, target, saved, back_up
):
    create(source, "old", 1, "--config", "retention.ms=1h")
    write(
        source,
        "old",
        [{"partition": 0, "timestamp": int(time.time() * 1000) - DAY_MS, "value": "a"}],
    )
    put(source, "t", "a")
    back_up()
    assert "--append" in source.beck("restore", saved.path, "t", code=1).stderr
    assert values(source, "t") == ["a"]
    assert "--config retention.ms=-1" in target.beck("restore", saved.path, code=1).stderr
    assert topics(target) == set()
    target.beck("restore", saved.path, "--config", "retention.ms=-1")
    assert values(target, "old") == ["a"]


def test_a_copy_goes_on_where_a_restore_has_ended(source, target, saved, back_up):
    commit(source, "t", "x", ["a"])
    back_up()
    target.beck("restore", saved.path)
    put(source, "t", "b")
    source.beck("copy", "t", "--to", target.address)
    assert values(target, "t") == ["a", "b"]


@pytest.mark.parametrize("is_hosted", [False, True])
@pytest.mark.parametrize("has_others", [False, True])
def test_schemas_are_saved_and_restored(registry_broker, saved, tmp_path, is_hosted, has_others):
    registry = registry_broker.registry
    with BeckBroker(tmp_path / "plain") as plain, RegistryBroker(tmp_path / "new") as new:
        cluster, flags = (
            (plain, ("--registry", registry.url)) if is_hosted else (registry_broker, ())
        )
        registry.set_level("t-value", "NONE")
        for schema in avro_record(n="int"), avro_record(m="int"):
            record = as_json_input(framed(registry.register("t-value", schema), b"\2"))
            cluster.beck("produce", "t", "--json", stdin=record)
            cluster.beck("backup", saved.path, "t", *flags)
        run_beck("verify", saved.path)
        expected = ['{"n":1}', '{"m":1}']
        assert saved.beck("consume", "t", "--decode").lines == expected

        if has_others:
            new.registry.register("other", '"string"')
            assert "--no-schemas" in new.beck("restore", saved.path, code=1).stderr
        new.beck("restore", saved.path, *(("--registry", new.registry.url) if has_others else ()))

        assert new.with_registry("consume", "t", "-e", "--decode").lines == expected
        assert new.registry.get("/config/t-value")["compatibilityLevel"] == "NONE"
