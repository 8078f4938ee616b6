#include "cmd/cli/data_dir.h"

#include "cmd/cli/failures.h"
#include "inspect/offline/offline_cluster.h"

namespace beck::cmd {

Status run_online_or_offline(Status (*run)(const Arguments&, Output&), const Arguments& arguments,
                             Output& output, const OfflineUse& use) {
  if (!arguments.has("data-dir")) {
    return run(arguments, output);
  }
  BECK_TRY(arguments.excludes("data-dir", {"bootstrap-server", "profile"}));
  for (const std::string_view flag : use.refused) {
    if (arguments.has(flag)) {
      return usage_error("--{} needs a running broker, and --data-dir only reads files", flag);
    }
  }
  Arguments bounded = arguments;
  if (use.reads_records) {
    bounded.imply("exit-at-end");
  }
  return run_offline(run, bounded, output, arguments.values("data-dir"), use.reads_records);
}

Status run_offline(Status (*run)(const Arguments&, Output&), const Arguments& arguments,
                   Output& output, const std::vector<std::string>& directories,
                   bool reads_records) {
  using inspect::OfflineCluster;
  BECK_ASSIGN(const auto cluster,
              OfflineCluster::open(directories,
                                   reads_records
                                       ? OfflineCluster::MissingPartitionPolicy::no_records
                                       : OfflineCluster::MissingPartitionPolicy::unknown_offsets));
  Arguments offline = arguments;
  offline.local_cluster = cluster;
  Status outcome = run(offline, output);
  Failures failures(output);
  for (const std::string& omission : cluster->omissions()) {
    failures.add({.message = omission});
  }
  return outcome ? failures.status() : std::move(outcome);
}

} // namespace beck::cmd
