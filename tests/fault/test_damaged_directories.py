"""Seeded single faults in copies of a directory that Kafka wrote."""

import collections
import itertools
import os
import random
import shutil
from pathlib import Path

import pytest

from support.command import run_beck
from support.damage import Fault
from support.directories import batches_in, logs_of, offline, repair, verify
from support.kafka import KafkaBroker
from support.kafka_history import SETTINGS, write_history

SEED = int(os.environ.get("BECK_SEED", "1"))
ROUNDS, FAULTS_A_ROUND = 11, 100
METADATA = "__cluster_metadata-0"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    kafka = KafkaBroker(tmp_path_factory.mktemp("kafka") / "data", SETTINGS)
    try:
        write_history(kafka)
    finally:
        kafka.close()
    verify(kafka.data_dir)
    return kafka.data_dir


def run_the_readers(folder, target, pick):
    """Each may fail, with its own status and words."""
    topic = "ledger" if target.parent == folder else target.parent.name.rpartition("-")[0]
    decoders = {METADATA: "--cluster-metadata-decoder", "__consumer_offsets-0": "--offsets-decoder"}
    dump = pick.choice([decoders.get(target.parent.name, "--print-data-log"), "--summary"])
    query = pick.choice(["earliest", "latest", "max-timestamp", "1h"])
    others = [
        ["topics", "describe"],
        ["get-offsets", "--time", query],
        ["consumer-groups", "describe", "--all-groups"],
        ["configs", "describe", "--entity-type", "topics"],
    ]
    outcomes = [
        run_beck("dump-log", target, dump, code=None),
        run_beck("disk-usage", folder, code=None),
        offline(folder, "consume", topic, "--isolation-level=read_committed", code=None),
        offline(folder, *pick.choice(others), code=None),
    ]
    for outcome in outcomes:
        assert outcome.code in (0, 1), (outcome.command, outcome.stderr)


def check_batches_are_kept(sound, folder, fault, report):
    """In the log itself; or beyond a hole in the metadata log, in a saved file."""
    homes = folder.glob(f"{sound.name}*")  # It may have become a stray.
    now = [batch for home in homes for log in logs_of(home) for batch in batches_in(log)]
    kept, contents = {batch.data for batch in now}, {batch.data[8:] for batch in now}
    losses = [each for each in report.findings if each["lost"] and sound.name in each["file"]]
    lost = [(each["first_offset"], each["last_offset"]) for each in losses]
    for log in logs_of(sound):
        for batch in batches_in(log):
            is_reported = any(first <= batch.first <= (last or first) for first, last in lost)
            if batch.data in kept:
                assert not is_reported, f"offset {batch.first} is said to be lost"
            elif sound.name == METADATA == fault.path.parent.name:
                saved = (path.read_bytes() for path in report.saved if path.is_file())
                assert not fault.spares(log, batch) or any(batch.data in each for each in saved)
            elif fault.could_be_blamed_on(log, batch) and batch.data[8:] in contents:
                assert not fault.is_detectable or "other repairs" in str(report.findings)
            else:
                assert not fault.spares(log, batch), f"offset {batch.first} is gone"
                assert is_reported or not fault.is_detectable, f"{batch.first} went unannounced"
    if sound.name == METADATA:
        assert all(left.last + 1 == right.first for left, right in itertools.pairwise(now))


def check_fault(sound, folder, fault, pick):
    """Returns whether verify found it."""
    shutil.copytree(sound, folder)
    target = folder / fault.path.relative_to(sound)
    if fault.damaged is None:
        target.unlink()
    else:
        target.write_bytes(fault.damaged)

    run_the_readers(folder, target, pick)
    found = verify(folder, code=1 if fault.is_detectable else None)
    assert found.code == bool(found.findings)
    if fault.is_detectable:
        assert target.parent in [path.parent for path in found.files], found.findings

    # Nothing else has the cluster's id, and only an operator can say whose a directory is.
    needs_hand = bool(found.findings) and target.name == "meta.properties"
    report = repair(folder, "--accept-loss", code=int(needs_hand))
    for partition in filter(Path.is_dir, sound.iterdir()):
        check_batches_are_kept(partition, folder, fault, report)
    assert needs_hand or not verify(folder, code=None).findings, "a finding outlasts the repair"
    return bool(found.findings)


@pytest.mark.parametrize("number", range(ROUNDS))
def test_single_faults_are_found_and_repaired(sound, tmp_path, number):
    files = sorted(path for path in sound.rglob("*") if path.is_file() and path.stat().st_size)
    tally, failures = collections.Counter(), []
    for index in range(FAULTS_A_ROUND):
        pick = random.Random(f"{SEED}/{number}/{index}")
        fault, folder = Fault.pick(files, pick), tmp_path / f"fault-{index}"
        try:
            tally["found"] += check_fault(sound, folder, fault, pick)
            tally["detectable"] += fault.is_detectable
            shutil.rmtree(folder)
        except AssertionError as error:
            failures.append(f"{folder}: {fault}: {str(error)[:600]}")
    print(f"seed {SEED}: {FAULTS_A_ROUND} faults, {dict(tally)}")
    assert not failures, "\n".join(failures)
    assert tally["detectable"] > FAULTS_A_ROUND / 2
