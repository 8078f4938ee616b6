#!/usr/bin/env bash
# Filters and reshapes one topic into another with jq, and then sums a topic up.
set -euo pipefail
[[ ${1-} == --inside ]] ||
  exec beck serve --ephemeral --topic orders --topic large-orders -- "$BASH" "$0" --inside

beck produce orders <<'END'
{"id": 1, "customer": "ada", "total": 120}
{"id": 2, "customer": "bob", "total": 15}
{"id": 3, "customer": "cy", "total": 40}
{"id": 4, "customer": "ada", "total": 300}
END

# Without -e, and with jq's --unbuffered, this goes on as orders come.
beck consume orders -e |
  jq -c 'select(.total >= 100) | {key: .customer, value: {id, total} | tojson}' |
  beck produce large-orders --json
beck consume large-orders -e -K ' '

beck consume orders -e | jq -nc 'reduce inputs as $order ({}; .[$order.customer] += $order.total)'
