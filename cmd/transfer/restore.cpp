#include "base/readable.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/subcommands.h"
#include "cmd/transfer/transfer_flags.h"
#include "pipeline/backup/policies.h"

namespace beck::cmd {
namespace {

constexpr Flag restore_flags[] = {
    include_topics_flag,
    {.name = "until",
     .value = "TIME",
     .help =
         "Stop each partition before its first record whose timestamp is TIME or later. TIME is "
         "epoch milliseconds, ISO 8601, or an age such as 15m."},
    {.name = "no-groups",
     .help = "Do not commit the consumer groups' offsets. By default a group that has members "
             "makes the exit code 1."},
    {.name = "no-acls",
     .help = "Do not add the backup's ACLs and quotas. They are added only when all topics are "
             "restored, under their own names."},
    {.name = "registry",
     .value = "URL",
     .help =
         "The Schema Registry of the cluster to restore into. The schemas are registered there, "
         "and the records' ids rewritten. Without one, the topic _schemas is restored if the "
         "cluster has no schemas."},
};

Status restore_policies(const Arguments& arguments, Output& output, client::Admin& backup,
                        client::Admin& cluster) {
  pipeline::ClusterPolicies policies;
  BECK_TRY(policies.read_from(backup));
  const bool is_dry_run = arguments.has("dry-run");
  const auto added = policies.add_to(cluster, is_dry_run);
  if (!added) {
    return failure("{}; the topics are restored, and --no-acls leaves the ACLs and quotas out",
                   added.error().message);
  }
  if (!added->acls.empty() || !added->quotas.empty()) {
    output.notice(fmt::format("{} {} and {}", is_dry_run ? "would add" : "added",
                              counted(std::ssize(added->acls), "ACL"),
                              counted(std::ssize(added->quotas), "quota")));
  }
  return {};
}

/// `arguments` has the backup as its local cluster.
Status restore_from_files(const Arguments& arguments, Output& output) {
  const auto& operands = arguments.operands();
  BECK_ASSIGN(auto options, copy_options_from(arguments, {operands.begin() + 1, operands.end()}));
  options.places_groups = !arguments.has("no-groups");
  options.may_copy_schemas_topic = true;
  BECK_TRY(read_manifests({operands.front()}, options));

  // The flags about a cluster are all about the destination.
  Arguments for_files = arguments.renamed({});
  for_files.local_cluster = arguments.local_cluster;
  Arguments for_cluster = arguments;
  for_cluster.local_cluster = nullptr;
  BECK_ASSIGN(Properties file_settings, client_properties(for_files));
  BECK_ASSIGN(auto source, ConnectedSource::from(for_files, std::move(file_settings)));
  BECK_ASSIGN(Properties properties, client_properties(for_cluster));
  BECK_ASSIGN(auto destination, ConnectedDestination::from(for_cluster, std::move(properties)));
  Status copied = run_copy(arguments, output, source, destination, options, "restored");
  // A group that was left alone is no reason to leave the topics without their ACLs.
  const bool has_records = copied || copied.error().is(ExitStatus(exit_failure));
  if (!has_records || !options.topics.is_everything() ||
      arguments.has_any({"no-acls", "rename", "prefix"})) {
    return copied;
  }
  BECK_TRY(restore_policies(arguments, output, *source.admin, *destination.admin));
  return copied;
}

Status restore(const Arguments& arguments, Output& output) {
  if (arguments.operands().empty()) {
    return usage_error("name the backup's directory, as in 'beck restore /var/backups/kafka'");
  }
  return run_offline(restore_from_files, arguments, output, {arguments.operands().front()}, true);
}

} // namespace

Subcommand restore_subcommand() {
  return {
      .name = "restore",
      .summary = "Put a backup's topics and groups into a cluster, exactly once.",
      .usage = {"DIR [TOPIC]... [--until TIME] [FLAG]..."},
      .examples = {{"Restore everything. After a failure, run it again.",
                    "beck restore /var/backups/kafka -b new:9092"},
                   {"Restore a topic as it was an hour ago, beside the present one.",
                    "beck restore /var/backups/kafka orders --until 1h --prefix old- --no-groups"},
                   {"Restore records that are older than their topics' retention.",
                    "beck restore /var/backups/kafka --config retention.ms=-1"}},
      .flag_groups = {{"What to restore", restore_flags},
                      destination_topics_group(),
                      transfer_output_group(),
                      connection_group()},
      .max_operands = any_number,
      .run = restore};
}

} // namespace beck::cmd
