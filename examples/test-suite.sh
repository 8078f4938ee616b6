#!/usr/bin/env bash
# A test suite with a broker of its own. In a real project the whole of it is
#   beck serve --ephemeral --topic orders:3 -- make test
# The tests find the broker in $KAFKA_BOOTSTRAP_SERVERS, and their exit status is beck's.
set -euo pipefail
[[ ${1-} == --inside ]] || exec beck serve --ephemeral --topic orders:3 -- "$BASH" "$0" --inside

# Usage: check NAME EXPECTED COMMAND...
check() {
  local actual
  actual=$("${@:3}")
  [[ $actual == "$2" ]] || { echo "FAILED: $1: got '$actual', not '$2'" && exit 1; }
  echo "ok: $1"
}

echo 'order 1' | beck produce orders -b "$KAFKA_BOOTSTRAP_SERVERS"
check 'an order comes back' 'order 1' beck consume orders -g shop -e
check 'a group does not get it twice' '' beck consume orders -g shop -e
