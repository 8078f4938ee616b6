"""`beck serve --log-level` and `--log-format`."""

import json
import os
import re
import signal
from datetime import UTC, datetime

import pytest

from support.command import run_beck
from support.local_nodes import LocalNodes
from support.waiting import wait_until

JSON = ["--log-format", "json"]
# It causes a warning, which quotes it.
ODD_DIRECTORY = ["--set", 'log.dir=a"b\nc']


def entries(text):
    found = [json.loads(line) for line in text.split("\n")[:-1]]
    for entry in found:
        assert list(entry)[:3] == ["time", "level", "message"]
        assert abs(datetime.now(UTC) - datetime.fromisoformat(entry["time"])).total_seconds() < 600
    return found


def log_of(*flags, code=0):
    return run_beck("serve", "--ephemeral", *flags, "--", "true", code=code).stderr


@pytest.mark.parametrize(
    ("flags", "has_info", "has_warning"),
    [
        ([], False, True),
        (["--log-format", "text", "--log-level", "warning"], False, True),
        (["--log-level", "info"], True, True),
        (["--log-level", "error"], False, False),
    ],
)
def test_a_level_drops_what_is_below_it(flags, has_info, has_warning):
    log = log_of(*ODD_DIRECTORY, *flags)
    assert ("beck: this is the active controller" in log) == has_info
    assert log.startswith("beck: warning: --ephemeral keeps") == has_warning
    assert "beck is listening on" in log


def test_every_line_is_json():
    warning, *others = entries(log_of(*ODD_DIRECTORY, *JSON, "--log-level", "info"))
    assert warning["level"] == "warning"
    assert 'log.dir=a"b\nc' in warning["message"]
    assert {entry["level"] for entry in others} == {"info"}
    assert any(entry["message"].startswith("beck is listening on") for entry in others)


@pytest.mark.parametrize(
    ("flags", "code"), [(["--set", "num.partitions=x"], 1), (["--log-level", "debug"], 2)]
)
def test_a_fatal_error_is_json_too(flags, code):
    (entry,) = entries(log_of(*JSON, *flags, code=code))
    assert entry["level"] == "error"
    assert log_of(*flags, code=code) == f"beck: {entry['message']}\n"


def test_a_wrong_value_is_told_the_right_ones():
    assert "info, warning or error, not 'debug'" in log_of("--log-level", "debug", code=2)
    assert "text or json, not 'xml'" in log_of("--log-format", "xml", code=2)


def test_a_daemon_logs_json(tmp_path):
    flags = ["--daemon", "--ephemeral", "--listen", "127.0.0.1:0", "--json", *JSON]
    outcome = run_beck("serve", *flags, env={"TMPDIR": str(tmp_path)})
    os.kill(json.loads(outcome.stdout)["pid"], signal.SIGTERM)
    assert "in the background" in entries(outcome.stderr)[0]["message"]
    wait_until(lambda: not list(tmp_path.iterdir()))


def test_nodes_get_the_flags_and_their_lines_say_whose_they_are():
    with LocalNodes("--ephemeral", *JSON, "--log-level", "info") as cluster:
        started = entries(cluster.stderr)
        assert {entry["node"] for entry in started} == {1, 2, 3}
        assert not [e for e in started if e["level"] == "warning" and "reach" in e["message"]]
        cluster.signal_node(2)
        cluster.wait_until(lambda: "to start it again" in cluster.stderr)
        cluster.stop()
        (notice,) = (entry for entry in entries(cluster.stderr) if "node" not in entry)
        assert re.search(r"properties --log-level info --log-format json$", notice["message"])
