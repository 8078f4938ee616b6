#!/usr/bin/env bash
# Backs a cluster up twice, loses a topic, and restores it with its settings and its group's place.
set -euo pipefail
[[ ${1-} == --inside ]] || exec beck serve --ephemeral -- "$BASH" "$0" --inside

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

beck topics create orders --config retention.ms=30d >/dev/null
printf 'order %s\n' 1 2 3 | beck produce orders
beck consume orders -g billing --from-beginning -n 2 >/dev/null 2>&1

beck backup "$folder/backup" | cut -d ' ' -f 1-5
echo 'order 4' | beck produce orders
beck backup "$folder/backup" | cut -d ' ' -f 1-5
beck verify "$folder/backup" >/dev/null

beck topics delete orders --yes >/dev/null
beck restore "$folder/backup"

echo "billing goes on with $(beck consume orders -g billing -n 1)"
