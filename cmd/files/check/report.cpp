#include "cmd/files/check/report.h"

#include "cmd/cli/progress.h"

#include <algorithm>

namespace beck::cmd {
namespace {

using inspect::Finding;
using Outcome = Finding::Outcome;

void print_text(const Finding& finding, Output& output) {
  output.line("{}, byte {}: {}", finding.file, finding.position, finding.problem);
  if (finding.outcome == Outcome::records_lost) {
    output.line("  lost:     {}", to_string(*finding.offsets));
  } else {
    output.line("  affected: {}", finding.offsets ? to_string(*finding.offsets) : "no records");
  }
  output.line("  {} {}",
              finding.outcome == Outcome::left ? "by hand: " : "repair:  ", finding.remedy);
}

JsonWriter& write_subject(JsonWriter& json, std::string_view type,
                          const TopicPartition* partition) {
  json.key("type").string(type).key("topic");
  return partition != nullptr
             ? json.string(partition->topic).key("partition").number(partition->partition)
             : json.null().key("partition").null();
}

void write_finding(JsonWriter& json, const Finding& finding) {
  json.key("file").string(finding.file).key("position").number(finding.position);
  const inspect::OffsetRange range = finding.offsets.value_or(inspect::OffsetRange());
  for (const auto& [key, offset] :
       {std::pair("first_offset", range.first), {"last_offset", range.last}}) {
    offset.is_set() ? json.key(key).number(offset.value) : json.key(key).null();
  }
  json.key("problem").string(finding.problem).key("remedy").string(finding.remedy);
  json.key("repairable").boolean(finding.outcome != Outcome::left);
  json.key("lost").boolean(finding.outcome == Outcome::records_lost);
}

void print_part(const TopicPartition* partition, const std::vector<Finding>& findings,
                const std::vector<std::string>& consequences, bool as_json, Output& output) {
  for (const Finding& finding : findings) {
    if (as_json) {
      output.json_line([&](JsonWriter& json) {
        write_finding(write_subject(json, "finding", partition), finding);
      });
    } else {
      print_text(finding, output);
    }
  }
  for (const std::string& text : findings.empty() ? std::vector<std::string>() : consequences) {
    if (as_json) {
      output.json_line([&](JsonWriter& json) {
        write_subject(json, "consequence", partition).key("text").string(text);
      });
    } else {
      output.line("After a repair{}: {}.",
                  partition != nullptr ? " of " + to_string(*partition) : "", text);
    }
  }
}

} // namespace

Result<inspect::Examination> examine(const Arguments& arguments,
                                     const std::vector<std::string>& paths,
                                     inspect::Examination::Options options) {
  ProgressBar bar("checking");
  if (!arguments.has("no-progress")) {
    options.on_progress = [&](int64_t done, int64_t total) { bar.draw(done, total); };
  }
  return inspect::Examination::run(paths, options);
}

void print_findings(const inspect::Examination& examination, bool as_json, Output& output) {
  for (const std::string& remark : examination.remarks) {
    output.notice(remark);
  }
  print_part(nullptr, examination.findings, examination.consequences, as_json, output);
  for (const inspect::PartitionCheck& check : examination.partitions) {
    print_part(&check.replica.name, check.findings, check.consequences, as_json, output);
  }
}

size_t count_findings(const inspect::Examination& examination, Outcome outcome) {
  auto count = std::ranges::count(examination.findings, outcome, &Finding::outcome);
  for (const inspect::PartitionCheck& check : examination.partitions) {
    count += std::ranges::count(check.findings, outcome, &Finding::outcome);
  }
  return count;
}

} // namespace beck::cmd
