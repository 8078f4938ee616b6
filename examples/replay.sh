#!/usr/bin/env bash
# A consumer had a bug. The records are still there, so rewind its group and run the fixed one.
set -euo pipefail
[[ ${1-} == --inside ]] || exec beck serve --ephemeral --topic prices -- "$BASH" "$0" --inside

printf '%s\n' 12.50 7.99 0.05 | beck produce prices

# It should turn prices into cents.
cents=$(beck consume prices -g to-cents -e | awk '{ printf "%d ", $1 }')
echo "with the bug: ${cents% }"
echo "lag: $(beck consumer-groups describe to-cents --json | jq -s 'map(.lag) | add')"

# Back to before the bug, with the group stopped. Without --execute this only shows the plan.
beck consumer-groups reset-offsets to-cents --topic prices --by-duration 1h --execute --yes >/dev/null

cents=$(beck consume prices -g to-cents -e | awk '{ printf "%.0f ", $1 * 100 }')
echo "replayed: ${cents% }"
