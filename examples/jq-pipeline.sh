#!/usr/bin/env bash
# Filters and reshapes one topic into another with jq, and then sums a topic up.
set -euo pipefail
[[ ${1-} == --inside ]] || exec beck serve --ephemeral --topic orders -- "$BASH" "$0" --inside

beck produce orders <<'END'
{"id": 1, "customer": "ada", "total": 120}
{"id": 2, "customer": "bob", "total": 15}
{"id": 3, "customer": "cy", "total": 40}
{"id": 4, "customer": "ada", "total": 300}
END

# Each order is filtered exactly once, however often this runs. With --follow it goes on as orders come.
filter='.value | fromjson | select(.total >= 100) | {key: .customer, value: {id, total}}'
beck copy orders large-orders --exec "jq -c '$filter'" >/dev/null
beck consume large-orders -e -K ' '

beck consume orders -e | jq -nc 'reduce inputs as $order ({}; .[$order.customer] += $order.total)'
