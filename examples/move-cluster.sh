#!/usr/bin/env bash
# Moves a topic and its consumer group to another cluster while orders still come.
set -euo pipefail
case ${1-} in
  "") exec beck serve --ephemeral --topic orders -- "$BASH" "$0" --old ;;
  --old) exec beck serve --ephemeral -- "$BASH" "$0" "$BECK_BOOTSTRAP_SERVER" ;;
esac
old=$1 new=$BECK_BOOTSTRAP_SERVER

printf 'order %s\n' 1 2 3 | beck produce orders -b "$old"

exec 3< <(exec beck copy --include '.*' -b "$old" --to "$new" --groups --follow)
copy=$!
echo 'order 4' | beck produce orders -b "$old"
beck consume orders -b "$old" -g billing --from-beginning -n 3 >/dev/null 2>&1

# The clients have stopped. On Ctrl-C, or this, the copy places the groups once more.
while read -r line <&3 && [[ $line != "lag 0: copied 4 "* ]]; do :; done
kill "$copy"
tail -n 1 <&3

echo "on the new cluster, billing goes on with $(beck consume orders -b "$new" -g billing -n 1)"
