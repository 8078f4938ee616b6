"""The tests of `consumer-groups wait` and `--watch`, for a suite that has a `broker` fixture."""

import json
import os
import pty
import signal
import subprocess

import pytest

from support.command import BECK
from support.names import unique_name
from support.process import Background


class LagTests:
    @pytest.fixture(autouse=True)
    def a_group_that_has_read_one_partition_of_two(self, broker):
        """Of 10 and 5 records, it has read 4 and 0."""
        self.broker, self.topic, self.group = broker, unique_name(), unique_name("g")
        broker.beck("topics", "create", self.topic, "--partitions", 2)
        for partition, count in enumerate((10, 5)):
            broker.beck("produce", self.topic, "-p", partition, stdin="x\n" * count)
        self.move(f"{self.topic}:0", "--to-offset", 4)

    def move(self, topic, *where):
        arguments = ["reset-offsets", self.group, "--topic", topic, *where, "--execute"]
        self.broker.beck("consumer-groups", *arguments)

    def command(self, *arguments):
        return [BECK, "consumer-groups", "-b", self.broker.address, *arguments]

    def wait(self, *arguments, group=None, code=0):
        arguments = ["wait", group or self.group, "--deadline", "0s", *arguments]
        return self.broker.beck("consumer-groups", *arguments, code=code)

    def test_wait_counts_a_partition_that_has_no_commit(self):
        assert self.wait("--max-lag", 10, code=1).stderr.endswith("has a lag of 11\n")
        assert json.loads(self.wait("--max-lag", 11, "--json").stdout)["lag"] == 11
        assert self.wait("--max-lag", 6, "--topic", f"{self.topic}:0").stdout == ""

    def test_a_group_that_has_not_started_has_not_caught_up(self):
        newcomer = unique_name("g")
        assert "no offsets" in self.wait(group=newcomer, code=1).stderr
        assert "lag of 15" in self.wait("--topic", self.topic, group=newcomer, code=1).stderr

    def test_wait_says_what_is_missing_and_goes_on(self):
        later = self.topic + "x"
        with Background(*self.command("wait", self.group, "--topic", later)) as waiting:
            waiting.wait_until(lambda: waiting.stderr)
            self.broker.beck("topics", "create", later)
            assert waiting.wait() == 0
            cause = f"topic '{later}' does not exist; did you mean '{self.topic}'?"
            assert waiting.stderr == f"beck: still waiting: {cause}\n"

    def test_wait_ends_when_a_consumer_has_caught_up(self):
        notice = f"beck: waiting for group '{self.group}' to catch up\n"
        with Background(*self.command("wait", self.group)) as waiting:
            waiting.wait_until(lambda: waiting.stderr)
            self.broker.beck("consume", self.topic, "-g", self.group, "-e")
            assert (waiting.wait(), waiting.stderr) == (0, notice)

    def test_watch_follows_the_lag_and_foretells_its_end(self):
        watch = self.command("describe", self.group, "--watch", "--interval", "20ms", "--json")
        with Background(*watch) as watching:

            def look_with(lag):
                looks = [json.loads(line) for line in watching.lines]
                return next((each for each in looks if each["lag"] == lag), None)

            assert watching.wait_until(lambda: look_with(11))["catch_up_ms"] is None
            self.move(f"{self.topic}:0", "--to-offset", 9)
            moving = watching.wait_until(lambda: look_with(6))
            assert moving["produced_per_second"] == 0
            assert moving["catch_up_ms"] == pytest.approx(
                6000 / moving["consumed_per_second"], abs=1
            )
            self.move(self.topic, "--to-latest")
            assert watching.wait_until(lambda: look_with(0))["catch_up_ms"] == 0
            assert watching.stop(signal.SIGINT) == 0

    def test_watch_redraws_a_terminal_and_appends_to_a_pipe(self):
        watch = self.command("describe", self.group, "--watch", "--interval", "20ms")
        with Background(*watch) as piped:
            piped.wait_until(lambda: piped.stdout.count("total lag 11") >= 2)
            assert "\x1b" not in piped.stdout
            assert [line.split()[:5] for line in piped.lines[1:3]] == [
                [self.topic, "0", "4", "10", "6"],
                [self.topic, "1", "-", "5", "5"],
            ]
        ours, theirs = pty.openpty()
        with subprocess.Popen(watch, stdout=theirs) as on_terminal:
            os.close(theirs)
            seen = b""
            while seen.count(b"not catching up") < 2:
                seen += os.read(ours, 1000)
            on_terminal.terminate()
        os.close(ours)
        assert seen.count(b"\x1b[H\x1b[JTOPIC") >= 3
