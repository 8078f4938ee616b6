#pragma once

#include "cmd/cli/arguments.h"

// --data-dir, which has a tool's client ask data directories in place of a broker.

namespace beck::cmd {

constexpr Flag data_dir_flag = {
    .name = "data-dir",
    .value = "DIR",
    .help = "Read the files in this data directory (log.dirs) instead of asking a broker. Give "
            "each of a broker's directories, and those of other brokers to see their data too.",
    .repeats = true};

struct OfflineUse {
  /// The tool's flags that need a running broker.
  Arguments::Names refused;
  /// Whether it reads records, and so goes on past a partition that is not there.
  bool reads_records = false;
};

/// Runs a tool. With --data-dir, it gives the tool's arguments a local cluster; afterwards it names
/// what the directories lacked, and fails if there is any.
Status run_online_or_offline(Status (*run)(const Arguments&, Output&), const Arguments& arguments,
                             Output& output, const OfflineUse& use);

/// The same for a tool that always reads these directories.
Status run_offline(Status (*run)(const Arguments&, Output&), const Arguments& arguments,
                   Output& output, const std::vector<std::string>& directories, bool reads_records);

} // namespace beck::cmd
