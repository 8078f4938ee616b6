#!/usr/bin/env bash
# Loads a file in one transaction: a bad line leaves none of it for readers, so it can be sent again.
set -euo pipefail
[[ ${1-} == --inside ]] || exec beck serve --ephemeral --topic orders -- "$BASH" "$0" --inside

load() { beck produce orders -K: --transactional-id import; }
loaded() { beck consume orders -e | wc -l; }

printf 'ada:120\nno separator\nbob:15\n' | load || echo "after the failure: $(loaded) records"
printf 'ada:120\ncy:40\nbob:15\n' | load
echo "after the second try: $(loaded) records"
