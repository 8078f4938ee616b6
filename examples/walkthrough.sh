#!/usr/bin/env bash
# Kafka's main ideas in one sitting: partitions, keys, the log on disk, groups and offsets.
set -euo pipefail

if [[ ${1-} != --inside ]]; then
  data=$(mktemp -d)
  trap 'rm -rf "$data"' EXIT
  beck serve --listen 127.0.0.1:0 --data-dir "$data" -- "$BASH" "$0" --inside "$data"
  exit
fi
data=$2

echo "== A topic is split into partitions"
beck topics create orders --partitions 3 --replication-factor 1
for i in {1..3000}; do echo "user-$((i % 50)):order $i"; done | beck produce orders -K:
beck get-offsets orders

echo "== A partition is a folder, with a log and its indexes"
ls "$data/orders-0"
records=$(beck dump-log "$data/orders-0" --deep-iteration | grep -c '^| offset')
echo "the log of partition 0 holds $records records"

echo "== A key always goes to the same partition"
for partition in 0 1 2; do
  count=$(beck consume orders -p "$partition" -e -f '%k\n' | grep -cx user-7 || true)
  echo "partition $partition has $count records of user-7"
done

echo "== A group shares the partitions, so a fourth member gets none"
members=()
trap 'kill "${members[@]}"; wait' EXIT
for n in 1 2 3 4; do
  beck consume orders -g billing --from-beginning -X "client.id=consumer-$n" \
    -X heartbeat.interval.ms=100 -X auto.commit.interval.ms=100 >/dev/null &
  members+=($!)
done
until [[ ${shares-} == '0 1 1 1' ]]; do
  ((SECONDS < 50)) || { echo "the group did not settle" >&2 && exit 1; }
  sleep 0.1
  shares=$(beck consumer-groups describe billing --members 2>/dev/null |
    awk '$1 == "billing" { print $NF }' | sort | xargs) || true
done
beck consumer-groups describe billing --members --verbose
echo "partitions of each member: $shares"

echo "== The group remembers how far it has read"
beck consumer-groups wait billing --deadline 30s
beck consumer-groups describe billing

echo "== Another group reads everything again, since reading deletes nothing"
echo "analytics read $(beck consume orders -g analytics -e | wc -l) records"
beck get-offsets orders --time earliest

echo "== The topic's settings say how long records stay"
beck configs describe orders --all | grep -E '^ *(cleanup\.policy|retention\.ms)='
