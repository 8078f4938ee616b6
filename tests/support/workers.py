"""What the tests of `consume --exec` and `share-consume --exec` share."""

from pathlib import Path


def headers_of(record):
    return {each["key"]: each["value"] for each in record["headers"]}


def until_exists(path):
    """A line of shell that waits for a file, or until the worker has gone."""
    return f"until [ -e {path} ] || ! kill -0 $PPID; do sleep 0.02; done 2>/dev/null"


def is_running(pid):
    """False for a zombie too."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
