#include "base/readable.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/progress.h"
#include "cmd/cli/registry_flags.h"
#include "cmd/subcommands.h"
#include "cmd/transfer/transfer_flags.h"
#include "pipeline/backup/backup_job.h"

namespace beck::cmd {
namespace {

constexpr Flag backup_flags[] = {include_topics_flag, registry_flag};

Status back_up(const Arguments& arguments, Output& output) {
  const auto& operands = arguments.operands();
  if (operands.empty() || operands.front().empty()) {
    return usage_error("name the backup's directory, as in 'beck backup /var/backups/kafka'");
  }
  BECK_ASSIGN(const auto selection,
              selection_from(arguments, {operands.begin() + 1, operands.end()}));
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  BECK_ASSIGN(ConnectedSource source, ConnectedSource::from(arguments, std::move(properties)));
  Progress progress(source.admin->cluster().loop());
  BECK_ASSIGN(const pipeline::BackupSummary summary,
              pipeline::run_backup_job(*source.admin, source.cluster, selection, operands.front(),
                                       arguments.has("no-progress") ? nullptr : &progress));
  for (const std::string& remark : summary.remarks) {
    output.notice(remark);
  }
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) {
      json.key("new_records")
          .number(summary.new_records)
          .key("new_bytes")
          .number(summary.new_bytes);
      json.key("topics").number(summary.topics).key("groups").number(summary.groups);
      json.key("acls").number(summary.acls).key("quotas").number(summary.quotas);
    });
  } else {
    output.line("backed up {} ({}); the backup has {}, {}, {} and {}",
                counted(summary.new_records, "new record"), readable_size(summary.new_bytes),
                counted(summary.topics, "topic"), counted(summary.groups, "group"),
                counted(summary.acls, "ACL"), counted(summary.quotas, "quota"));
  }
  return {};
}

} // namespace

Subcommand backup_subcommand() {
  return {.name = "backup",
          .summary = "Save a live cluster as a data directory, or bring one up to date.",
          .usage = {"DIR [TOPIC]... [FLAG]..."},
          .examples = {{"Back up a cluster. The next run fetches only what is new.",
                        "beck backup /var/backups/kafka"},
                       {"Back up two topics.", "beck backup /var/backups/shop orders payments"},
                       {"Read a backup with no broker.",
                        "beck consume orders --data-dir /var/backups/kafka"}},
          .flag_groups = {{"What to back up", backup_flags},
                          transfer_output_group(),
                          connection_group()},
          .max_operands = any_number,
          .run = back_up};
}

} // namespace beck::cmd
