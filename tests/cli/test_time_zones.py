"""A time with no zone, on a machine that is not on UTC."""

import json

import pytest

from support.names import unique_name

# Spelled out, so that the tests need no time zone database.
BERLIN = {"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}
LONDON = {"TZ": "GMT0BST,M3.5.0/1,M10.5.0"}
NEWFOUNDLAND = {"TZ": "NST3:30"}
NOON_UTC_MS = 1_768_478_400_000  # 2026-01-15


@pytest.fixture(scope="module")
def topic(beck):
    """One record at noon in Berlin, and one at noon in UTC."""
    name = unique_name()
    beck.beck("topics", "create", name, "--config", "retention.ms=-1")
    times = {"berlin": NOON_UTC_MS - 3_600_000, "utc": NOON_UTC_MS}
    lines = [json.dumps({"value": value, "timestamp": ms}) for value, ms in times.items()]
    beck.beck("produce", name, "--json", stdin="\n".join(lines))
    return name


@pytest.mark.parametrize(
    "line",
    [
        "consume {} -e --since",
        "consume {} -e --until",
        "get-offsets {} --time",
        "delete-records {} --before-time",
        "consumer-groups wait {} --deadline",
    ],
)
def test_each_flag_refuses_it_with_both_readings(beck, topic, line):
    words = line.format(topic).split()
    refused = beck.beck(*words, "2026-01-15 12:00", env=BERLIN, code=2)
    for part in words[-1], "2026-01-15T12:00+01:00", "2026-01-15T12:00Z":
        assert part in refused.stderr


@pytest.mark.parametrize(
    "zone, text, local",
    [
        (BERLIN, "2026-07-15T12:00:30.5", "2026-07-15T12:00:30.5+02:00"),
        (BERLIN, "2026-01-15", "2026-01-15T00:00+01:00"),
        (LONDON, "2026-07-15 12:00", "2026-07-15T12:00+01:00"),
        (NEWFOUNDLAND, "2026-01-15 12:00", "2026-01-15T12:00-03:30"),
    ],
)
def test_the_local_reading_has_the_offset_of_its_day(beck, topic, zone, text, local):
    assert local in beck.beck("consume", topic, "-e", "--since", text, env=zone, code=2).stderr
    beck.beck("consume", topic, "-e", "--since", local, env=zone)


@pytest.mark.parametrize(
    "zone, text, values",
    [
        (BERLIN, "2026-01-15T12:00+01:00", ["berlin", "utc"]),
        (BERLIN, "2026-01-15T12:00Z", ["utc"]),
        (BERLIN, NOON_UTC_MS, ["utc"]),
        (LONDON, "2026-01-15 12:00", ["utc"]),
        ({"TZ": "UTC0"}, "2026-01-15 12:00", ["utc"]),
    ],
)
def test_a_time_with_one_reading_is_taken(beck, topic, zone, text, values):
    assert beck.beck("consume", topic, "-e", "--since", text, env=zone).lines == values


def test_kafkas_flag_stays_utc_and_says_so(beck, topic):
    words = ["--reset-offsets", "--group", unique_name(), "--topic", topic, "--dry-run", "--export"]
    plan = beck.beck(
        "consumer-groups", *words, "--to-datetime", "2026-01-15T12:00:00.000", env=BERLIN
    )
    assert plan.lines[0] == f"{topic},0,1"
    assert "read as UTC" in plan.stderr
