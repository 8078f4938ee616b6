"""The Makefile's ways to install the executable under test, and running the examples."""

import os

from support.command import BECK, ROOT, run


def make(target, code=0, **variables):
    """Runs a target on what is already built."""
    settings = [f"{name}={value}" for name, value in variables.items()]
    command = ["make", "-s", "-C", ROOT, "-o", "all", target, f"BUILD={BECK.parent}", "DESTDIR="]
    return run(*command, *settings, code=code, env={"MAKEFLAGS": ""})


def run_example(script, cwd, beck=BECK):
    return run(script, cwd=cwd, env={"PATH": f"{beck.parent}:{os.environ['PATH']}"})


def check_walkthrough(outcome):
    """The figures are those that Kafka gives."""
    for line in [
        "Created topic orders.",
        "orders:0:900",
        "orders:1:1080",
        "orders:2:1020",
        "00000000000000000000.timeindex",
        "the log of partition 0 holds 900 records",
        "partition 0 has 0 records of user-7",
        "partition 1 has 0 records of user-7",
        "partition 2 has 60 records of user-7",
        "partitions of each member: 0 1 1 1",
        "analytics read 3000 records",
        "orders:2:0",
    ]:
        assert line in outcome.lines
    assert "cleanup.policy=delete" in outcome.stdout
    assert "retention.ms=604800000" in outcome.stdout
