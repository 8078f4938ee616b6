"""Seeded single faults in copies of a directory that Kafka wrote."""

import collections
import os
import random
import shutil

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
    saved = b"".join(path.read_bytes() for path in report.saved if path.is_file())
    for partition in [path.name for path in sound.iterdir() if path.is_dir()]:
        now = [
            b
            for each in folder.glob(f"{partition}*")
            for log in logs_of(each)
            for b in batches_in(log)
        ]
        kept = {batch.data for batch in now}
        losses = [
            each for each in report.findings if each["lost"] and f"/{partition}/" in each["file"]
        ]
        lost = [
            range(each["first_offset"], (each["last_offset"] or each["first_offset"]) + 1)
            for each in losses
        ]
        for log in logs_of(sound / partition):
            for batch in batches_in(log):
                is_reported = any(batch.first in offsets for offsets in lost)
                if batch.data in kept:
                    assert not is_reported, f"offset {batch.first} is said to be lost"
                elif fault.spares(log, batch):
                    assert partition == METADATA == fault.path.parent.name, (
                        f"offset {batch.first} is gone"
                    )
                    assert batch.data in saved
                elif fault.is_detectable and partition != METADATA:
                    assert is_reported, f"offset {batch.first} is lost unannounced"
        if partition == METADATA:
            assert all(a.last + 1 == b.first for a, b in zip(now, now[1:], strict=False))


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
    check_batches_are_kept(sound, folder, fault, report)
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
