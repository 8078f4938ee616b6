#!/usr/bin/env bash
# A worker that tries each job up to three times, and sets aside those that still fail.
set -euo pipefail

case ${1-} in
--handle)
  # The value is on standard input. Exit status 0 commits the record.
  job=$(cat)
  if [[ $job != easy && ($job != flaky || $BECK_TRY -lt 2) ]]; then
    echo "cannot do $job" >&2
    exit 1
  fi
  echo "done: $job on try $BECK_TRY"
  ;;
--inside)
  printf '%s\n' easy hopeless flaky | beck produce jobs
  # Without -e it keeps waiting for jobs. With --retry-topic, other jobs go on during a delay.
  # shellcheck disable=SC2016 # The worker's shell expands it.
  WORKER=$0 beck consume jobs -g workers -e --exec 'bash "$WORKER" --handle' \
    --exec-timeout 1m --retries 2 --retry-delay 50ms --dead-letter failed-jobs

  beck consume failed-jobs -e --json |
    jq -r '(.headers | from_entries) as $h |
      "dead letter: \(.value) after \($h["beck.tries"]) tries (\($h["beck.stderr"] | rtrimstr("\n")))"'
  ;;
*) exec beck serve --ephemeral --topic jobs --topic failed-jobs -- "$BASH" "$0" --inside ;;
esac
