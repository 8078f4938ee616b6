#include "base/readable.h"
#include "cmd/cli/progress.h"
#include "cmd/files/check/report.h"
#include "cmd/subcommands.h"
#include "inspect/check/replica_comparison.h"

namespace beck::cmd {
namespace {

using inspect::Examination;

constexpr Flag verify_output_flags[] = {no_progress_flag, json_flag};

void print_summary(const std::vector<Examination>& nodes, int64_t findings,
                   const inspect::ComparisonTotals& compared, bool as_json, Output& output) {
  int64_t partitions = 0;
  int64_t segments = 0;
  int64_t batches = 0;
  int64_t bytes = 0;
  for (const Examination& node : nodes) {
    partitions += std::ssize(node.partitions);
    segments += node.segment_count;
    batches += node.batch_count;
    bytes += node.byte_count;
  }
  if (as_json) {
    output.json_line([&](JsonWriter& json) {
      json.key("type").string("summary").key("findings").number(findings);
      json.key("partitions").number(partitions).key("segments").number(segments);
      json.key("batches").number(batches).key("bytes").number(bytes);
      json.key("nodes").number(std::ssize(nodes));
      json.key("compared_partitions").number(compared.partition_count);
      json.key("compared_batches").number(compared.batch_count);
    });
    return;
  }
  if (nodes.size() > 1) {
    output.line("Compared the replicas of {} on {} nodes: {} alike.",
                counted(compared.partition_count, "partition"), nodes.size(),
                counted(compared.batch_count, "pair of batches", "pairs of batches"));
  }
  output.line("{} in {}, {}, {}, {}.", findings == 0 ? "No findings" : counted(findings, "finding"),
              counted(partitions, nodes.size() > 1 ? "replica" : "partition"),
              counted(segments, "segment"), counted(batches, "batch", "batches"),
              readable_size(bytes));
}

inspect::ComparisonTotals compare(const Arguments& arguments, std::vector<Examination>& nodes) {
  ProgressBar bar("comparing");
  return inspect::compare_replicas(nodes, [&](int64_t done, int64_t total) {
    if (!arguments.has("no-progress")) {
      bar.draw(done, total);
    }
  });
}

Status run_verify(const Arguments& arguments, Output& output) {
  if (arguments.operands().empty()) {
    return usage_error("name the data directory");
  }
  BECK_ASSIGN(const auto groups, inspect::group_by_node(arguments.operands()));
  std::vector<Examination> nodes;
  for (const std::vector<std::string>& paths : groups) {
    BECK_ASSIGN(Examination node, examine(arguments, paths, {}));
    nodes.push_back(std::move(node));
  }
  const inspect::ComparisonTotals compared = compare(arguments, nodes);
  int64_t findings = 0;
  for (const Examination& node : nodes) {
    print_findings(node, arguments.has("json"), output);
    findings += static_cast<int64_t>(node.finding_count());
  }
  print_summary(nodes, findings, compared, arguments.has("json"), output);
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].finding_count() > count_findings(nodes[i], inspect::Finding::Outcome::left)) {
      output.notice(fmt::format("to repair it, stop the broker and run 'beck repair {} --execute'",
                                fmt::join(groups[i], " ")));
    }
  }
  return findings == 0 ? Status() : silent_exit();
}

} // namespace

Subcommand verify_subcommand() {
  return {.name = "verify",
          .summary = "Check data directories for corruption, and compare replicas.",
          .usage = {"DIR..."},
          .examples = {{"Check a broker's data directory.", "beck verify /var/lib/kafka"},
                       {"Check a broker that has several directories, and print JSON.",
                        "beck verify /disk1/kafka /disk2/kafka /var/lib/kafka-metadata --json"},
                       {"Compare the replicas of three brokers.",
                        "beck verify broker1/data broker2/data broker3/data"}},
          .flag_groups = {{"Output", verify_output_flags}},
          .max_operands = any_number,
          .run = run_verify};
}

} // namespace beck::cmd
