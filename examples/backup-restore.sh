#!/usr/bin/env bash
# Saves a topic to a file and restores it, with its keys, headers, timestamps and partitions.
# Offsets start again from 0; the topic's settings and the groups' offsets are not in the file.
set -euo pipefail
[[ ${1-} == --inside ]] || exec beck serve --ephemeral --topic orders:3 -- "$BASH" "$0" --inside

backup=$(mktemp)
trap 'rm -f "$backup"' EXIT

beck produce orders --json <<'END'
{"key": "ada", "value": "order 1", "headers": [{"key": "trace", "value": "a1"}]}
{"key": "bob", "value": {"base64": "AP8K"}}
{"key": "cy", "value": ""}
{"key": "ada", "value": null}
END

partitions=$(beck get-offsets orders | wc -l)
beck consume orders -e --json | gzip >"$backup"
echo "backed up $(gzip -dc <"$backup" | wc -l) records"

beck topics delete orders --yes >/dev/null

beck topics create orders --partitions "$partitions" >/dev/null
gzip -dc <"$backup" | beck produce orders --json --keep-partition

diff <(gzip -dc <"$backup" | sort) <(beck consume orders -e --json | sort)
echo "the restored topic is identical"
