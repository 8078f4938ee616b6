#pragma once

#include "cmd/cli/subcommand.h"

// The flags that mean the same to several group tools.

namespace beck::cmd::groups {

constexpr Flag offset_lag_flag = {
    .name = "offset-lag",
    .help = "In the table of describe, show lag as the log end offset minus the committed offset, "
            "without reading records to count them. This is the default of Kafka's script."};

/// `names_states` tells whether a word is a list of the states of the tool's kind of group.
constexpr Flag group_state_flag(bool (*names_states)(std::string_view word)) {
  return {.name = "state",
          .value = "STATE,...",
          .help = "With describe, show each group's state and coordinator. With list, show the "
                  "states, and list only the groups in the given states, such as stable,empty.",
          .takes_if = names_states};
}

constexpr Flag to_earliest_flag = {.name = "to-earliest",
                                   .help = "Reset to the oldest record of each partition."};
constexpr Flag to_latest_flag = {
    .name = "to-latest",
    .help = "Reset to the end of each partition, skipping all unread records."};
constexpr Flag to_datetime_flag = {
    .name = "to-datetime",
    .value = "TIME",
    .help = "Reset to the first record at or after TIME, which is ISO 8601 (UTC unless it has a "
            "zone), epoch milliseconds, or an age such as 15m."};

constexpr Flag execute_reset_flag = {.name = "execute",
                                     .help = "Apply the new offsets of reset-offsets."};
constexpr Flag export_reset_flag = {
    .name = "export",
    .help = "Print the new offsets of reset-offsets as CSV, which --from-file reads."};

constexpr Flag group_timeout_flag = {
    .name = "timeout",
    .value = "MS",
    .help = "How many milliseconds to keep trying each request. The default is 60000."};

} // namespace beck::cmd::groups
