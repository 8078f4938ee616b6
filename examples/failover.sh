#!/usr/bin/env bash
# Three nodes on this machine. A partition's leader is killed, the writes go on, and it comes back.
# To do the same by hand, run "beck serve --nodes 3 --ephemeral" and kill a process that it names.
set -euo pipefail
[[ ${1-} == --inside ]] || exec beck serve --nodes 3 --ephemeral -- "$BASH" "$0" --inside

# Usage: shown Leader|Isr
shown() {
  beck topics describe orders | sed -nE "s/.*\t$1: ([0-9,]+).*/\1/p"
}

beck topics create orders --replica-assignment 1:2:3 >/dev/null
seq 1000 | beck produce orders
echo "in sync: $(shown Isr), led by $(shown Leader)"

# The writes wait until the controller has missed node 1 for broker.session.timeout.ms.
read -r first _ <<<"$BECK_NODE_PIDS"
kill -KILL "$first"
seq 1001 2000 | beck produce orders
echo "without node 1: $(beck consume orders -e | wc -l) records, led by $(shown Leader)"

beck serve "$BECK_NODES_DIR/node-1.properties" >/dev/null &
again=$!
trap 'kill "$again" && wait "$again"' EXIT
until [[ $(shown Isr) == *1* ]]; do
  kill -0 "$again"
  sleep 0.1
done
echo "node 1 is back in sync"
