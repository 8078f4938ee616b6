#include "inspect/check/repair.h"

#include "base/readable.h"
#include "cmd/cli/progress.h"
#include "cmd/files/check/report.h"
#include "cmd/subcommands.h"
#include "inspect/directory_lock.h"

namespace beck::cmd {
namespace {

constexpr Flag repair_flags[] = {
    {.name = "execute",
     .help = "Carry out the repair. By default beck only prints the plan, and changes nothing."},
    {.name = "accept-loss",
     .help =
         "Allow repairs that can lose data: salvage a damaged replica even if other brokers may "
         "have all its records, and truncate a damaged metadata log even if topics are lost."},
};

constexpr Flag repair_output_flags[] = {
    no_progress_flag,
    json_flag,
};

Status execute(const inspect::Examination& examination, bool as_json, Output& output) {
  // The plan says what is lost, so it must have been delivered first.
  if (const Status shown = output.flush(); !shown) {
    return failure("nothing was changed: {}", shown.error().message);
  }
  const Status repaired =
      inspect::repair(examination, local_file_system(), [&](const std::string& path) {
        if (as_json) {
          output.json_line(
              [&](JsonWriter& json) { json.key("type").string("saved").key("file").string(path); });
        } else {
          output.line("Saved {}", path);
        }
      });
  return repaired ? Status()
                  : failure("{}; the repair is unfinished, and can be run again",
                            repaired.error().message);
}

Status run_repair(const Arguments& arguments, Output& output) {
  if (arguments.operands().empty()) {
    return usage_error("name the data directory");
  }
  const bool executes = arguments.has("execute");
  const bool as_json = arguments.has("json");
  BECK_ASSIGN(const auto paths, inspect::Survey::check_paths(arguments.operands()));
  BECK_ASSIGN(const auto lock,
              inspect::DirectoryLock::take(executes ? paths : std::vector<std::string>()));
  BECK_ASSIGN(const auto examination,
              examine(arguments, paths,
                      {.is_locked = executes, .accepts_loss = arguments.has("accept-loss")}));
  print_findings(examination, as_json, output);
  const auto left =
      static_cast<int64_t>(count_findings(examination, inspect::Finding::Outcome::left));
  const int64_t repairable = static_cast<int64_t>(examination.finding_count()) - left;
  BECK_TRY(executes && repairable > 0 ? execute(examination, as_json, output) : Status());
  if (as_json) {
    output.json_line([&](JsonWriter& json) {
      json.key("type").string("summary").key("findings").number(repairable + left);
      json.key("repaired").number(executes ? repairable : 0).key("by_hand").number(left);
    });
  } else if (repairable > 0) {
    output.line("{} {}.", executes ? "Repaired" : "This plan repairs",
                counted(repairable, "finding"));
  } else if (left == 0) {
    output.line("Nothing to repair.");
  }
  if (repairable > 0 && !executes) {
    output.notice("nothing was changed; add --execute to carry the plan out");
  }
  return left == 0 ? Status() : failure("{} must be dealt with by hand", counted(left, "finding"));
}

} // namespace

Subcommand repair_subcommand() {
  return {.name = "repair",
          .summary = "Repair the corrupt files in a stopped broker's data directories.",
          .usage = {"DIR... [--execute]"},
          .examples = {{"See what a repair would do.", "beck repair /var/lib/kafka"},
                       {"Carry out the repair.", "beck repair /var/lib/kafka --execute"}},
          .flag_groups = {{"Repairing", repair_flags}, {"Output", repair_output_flags}},
          .max_operands = any_number,
          .run = run_repair};
}

} // namespace beck::cmd
