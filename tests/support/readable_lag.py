"""Lag counts records that can be read. For a suite that has a `broker` fixture."""

import json
import signal

import pytest

from support.pipelines import create, start
from support.queues import described
from support.script_names import run_as_script
from support.transactional_produce import abort, commit, end_input, open_transaction
from support.waiting import wait_until


class ReadableLagTests:
    @pytest.fixture(autouse=True)
    def an_empty_topic(self, broker, topic, group):
        self.broker, self.topic, self.group = broker, topic, group
        create(broker, topic)

    def groups(self, action, *arguments, **options):
        return self.broker.beck("consumer-groups", action, self.group, *arguments, **options)

    def move_to(self, offset):
        self.groups("reset-offsets", "--topic", self.topic, "--to-offset", offset, "--execute")

    def await_end(self, offset):
        """A transaction's marker is written after its producer has had the answer."""
        wanted = [f"{self.topic}:0:{offset}"]
        wait_until(lambda: self.broker.beck("get-offsets", self.topic).lines == wanted, "the end")

    def row(self):
        (row,) = described(self.broker, "consumer-groups", self.group)
        return row

    def watched(self):
        with start(
            self.broker, "consumer-groups", "describe", self.group, "--watch", "--json"
        ) as watching:
            watching.wait_until(lambda: watching.lines)
            watching.stop(signal.SIGINT)
            return json.loads(watching.lines[0])

    def test_markers_and_aborted_records_are_no_lag(self):
        commit(self.broker, self.topic, self.topic, ["a", "b", "c"])
        self.await_end(4)
        abort(self.broker, self.topic, self.topic, ["x", "y"])
        self.await_end(7)
        for offset, lag in (0, 3), (2, 1), (5, 0), (3, 0):
            self.move_to(offset)
            assert self.row()["lag"] == self.watched()["lag"] == lag
            self.groups("wait", "--deadline", "0s", code=1 if lag else 0)
        assert self.groups("describe").lines[2].split()[3:6] == ["3", "7", "0"]
        script = run_as_script(self.broker, "consumer-groups", "--describe", "--group", self.group)
        assert script.lines[2].split()[3:] == ["3", "7", "4", "-", "-", "-"]

    def test_an_open_transaction_counts_once_it_commits(self):
        self.move_to(0)
        with open_transaction(self.broker, self.topic, self.topic, ["a", "b"]) as producer:
            assert (self.row()["lag"], self.row()["open_transaction"]) == (0, True)
            assert "an open transaction holds back 2 offsets" in self.groups("wait").stderr
            assert end_input(producer) == 0
        wait_until(lambda: self.row()["lag"] == 2, "the marker")

    def test_an_offset_before_the_start_is_shown_as_that(self):
        self.broker.beck("produce", self.topic, stdin="x\n" * 10)
        self.move_to(2)
        self.broker.beck("delete-records", self.topic, "--before-offset", 7)
        assert (self.row()["lag"], self.row()["before_start"]) == (3, True)
        table = self.groups("describe")
        assert table.lines[2].endswith("before the start")
        assert "which is 7; any records between were deleted unread" in table.stderr

    def test_a_backlog_too_large_to_read_is_an_upper_bound_that_hides_no_small_one(self):
        self.broker.beck("topics", "alter", self.topic, "--partitions", 2)
        self.broker.beck("produce", self.topic, "-p", 0, stdin=("x" * 100_000 + "\n") * 200)
        commit(self.broker, self.topic, self.topic, ["a"], "-p", 1)
        self.move_to(0)

        def lags():
            rows = described(self.broker, "consumer-groups", self.group)
            return [(row["lag"], "lag_is_upper_bound" in row) for row in rows]

        wait_until(lambda: lags() == [(200, True), (1, False)], "the marker")
