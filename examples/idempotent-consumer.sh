#!/usr/bin/env bash
# A record may come twice: a producer resends it, or a worker dies before it commits. Keying the
# effect by the event's own id makes the second time harmless.
set -euo pipefail
[[ ${1-} == --inside ]] || exec beck serve --ephemeral --topic payments -- "$BASH" "$0" --inside

LEDGER=$(mktemp)
trap 'rm -f "$LEDGER"' EXIT
sqlite3 "$LEDGER" 'CREATE TABLE payments (id TEXT PRIMARY KEY, amount INTEGER)'

# SQLite reads the record from standard input, so that it never becomes part of the statement.
INSERT=$(
  cat <<'END'
INSERT OR IGNORE INTO payments
SELECT json_extract(event, '$.id'), json_extract(event, '$.amount')
FROM (SELECT CAST(readfile('/dev/stdin') AS TEXT) AS event)
END
)
export LEDGER INSERT

book() {
  # shellcheck disable=SC2016 # The worker's shell expands them.
  beck consume payments -g ledger -e --exec 'sqlite3 "$LEDGER" "$INSERT"'
  sqlite3 "$LEDGER" "SELECT count(*) || ' payments, total ' || sum(amount) FROM payments"
}

beck produce payments <<'END'
{"id": "p1", "amount": 10}
{"id": "p2", "amount": 20}
{"id": "p2", "amount": 20}
{"id": "p3", "amount": 30}
END
balance=$(book)
echo "after the first run: $balance"

# As if the worker had died before any commit.
beck consumer-groups reset-offsets ledger --topic payments --to-earliest --execute --yes >/dev/null
balance=$(book)
echo "after handling all again: $balance"
