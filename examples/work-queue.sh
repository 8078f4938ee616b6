#!/usr/bin/env bash
# A queue of jobs in one partition, which three commands at a time work through.
set -euo pipefail

case ${1-} in
--handle)
  # Exit status 0 accepts the job, 65 rejects it, and any other releases it for another delivery.
  job=$(cat)
  if [[ $job == malformed ]]; then
    echo "rejected: $job"
    exit 65
  fi
  [[ $job == easy || $BECK_TRY -ge 3 ]] || exit 1
  echo "done: $job on delivery $BECK_TRY"
  ;;
--inside)
  printf '%s\n' easy flaky malformed | beck produce jobs
  # Without -e it keeps waiting for more, and a new group then needs --from-beginning for these.
  # shellcheck disable=SC2016 # The worker's shell expands it.
  WORKER=$0 beck share-consume jobs -g workers -e --jobs 3 --exec-timeout 1m \
    --exec 'bash "$WORKER" --handle' | sort

  beck share-groups describe workers --json | jq -r '"jobs left: \(.lag)"'
  ;;
*) exec beck serve --ephemeral --topic jobs -- "$BASH" "$0" --inside ;;
esac
