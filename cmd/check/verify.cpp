#include "base/readable.h"
#include "cmd/check/report.h"
#include "cmd/cli/progress.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace {

Status run(const Arguments& arguments, Output& output) {
  if (arguments.operands().empty()) {
    return usage_error("name the data directory");
  }
  BECK_ASSIGN(const auto examination, examine(arguments, {}));
  print_findings(examination, arguments.has("json"), output);
  const auto findings = static_cast<int64_t>(examination.finding_count());
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) {
      json.key("type").string("summary").key("findings").number(findings);
      json.key("partitions")
          .number(std::ssize(examination.partitions))
          .key("segments")
          .number(examination.segment_count);
      json.key("batches")
          .number(examination.batch_count)
          .key("bytes")
          .number(examination.byte_count);
    });
  } else {
    output.line("{} in {}, {}, {}, {}.",
                findings == 0 ? "No findings" : counted(findings, "finding"),
                counted(std::ssize(examination.partitions), "partition"),
                counted(examination.segment_count, "segment"),
                counted(examination.batch_count, "batch", "batches"),
                readable_size(examination.byte_count));
  }
  if (examination.finding_count() > count_findings(examination, inspect::Finding::Outcome::left)) {
    output.notice(fmt::format("to repair it, stop the broker and run 'beck repair {} --execute'",
                              fmt::join(arguments.operands(), " ")));
  }
  return findings == 0 ? Status() : silent_exit();
}

} // namespace

Subcommand verify_subcommand() {
  return {.name = "verify",
          .summary = "Check every file of a broker's data directories, without changing any.",
          .usage = {"DIR..."},
          .flags = {no_progress_flag, json_flag},
          .max_operands = any_number,
          .run = run};
}

} // namespace beck::cmd
