#include "base/readable.h"
#include "cmd/files/dump_log/dump.h"

#include <algorithm>

namespace beck::cmd::dump_log {
namespace {

using inspect::LogSummary;
using Producers = std::vector<std::pair<ProducerId, LogSummary::Producer>>;

constexpr size_t max_listed_producers = 10;

double ratio_of(const LogSummary::Totals& totals) {
  return static_cast<double>(totals.uncompressed_bytes) / static_cast<double>(totals.bytes);
}

std::string text_of(const LogSummary::Totals& totals) {
  return fmt::format("{}, {}, {}", counted(totals.records, "record"),
                     counted(totals.batches, "batch", "batches"), readable_size(totals.bytes));
}

void print_producers(const LogSummary& summary, Output& output) {
  Producers producers(summary.producers.begin(), summary.producers.end());
  std::ranges::stable_sort(producers, std::greater(),
                           [](const auto& entry) { return entry.second.totals.bytes; });
  output.line("  producers:   {}{} with an id{}", summary.has_more_producers ? "over " : "",
              producers.size(), producers.size() > max_listed_producers ? "; the largest:" : "");
  producers.resize(std::min(producers.size(), max_listed_producers));
  for (const auto& [id, producer] : producers) {
    output.print("    {} (epoch {}): {}, offsets {} to {}", id, producer.epoch,
                 text_of(producer.totals), producer.first_offset, producer.last_offset);
    if (producer.commits + producer.aborts > 0) {
      output.print(", {} committed, {} aborted", producer.commits, producer.aborts);
    }
    output.write("\n");
  }
}

void print_text(const std::string& name, const LogSummary& summary, Output& output) {
  const LogSummary::Totals& total = summary.total;
  output.line("{}: {}", name, text_of(total));
  if (total.batches == 0) {
    return;
  }
  if (summary.first_offset.is_set()) {
    output.line("  offsets:     {} to {}, with {} and {}", summary.first_offset,
                summary.last_offset, counted(summary.tombstones, "tombstone"),
                counted(summary.control_batches, "control batch", "control batches"));
  }
  if (summary.min_timestamp >= 0) {
    output.line("  time:        {} to {} ({})", iso_time(summary.min_timestamp),
                iso_time(summary.max_timestamp),
                readable_duration(summary.max_timestamp - summary.min_timestamp));
  }
  output.line("  batch sizes: {} to {}, on average {} and {:.1f} records",
              readable_size(summary.min_batch_bytes), readable_size(summary.max_batch_bytes),
              readable_size(total.bytes / total.batches),
              static_cast<double>(total.records) / static_cast<double>(total.batches));
  std::string_view label = "codecs:";
  for (const auto& [codec, totals] : summary.codecs) {
    output.print("  {:<12} {}: {}", std::exchange(label, ""), name_of(codec), text_of(totals));
    if (codec != record::Compression::none) {
      output.print(" from {}, ratio {:.2f}", readable_size(totals.uncompressed_bytes),
                   ratio_of(totals));
    }
    output.write("\n");
  }
  print_producers(summary, output);
}

JsonWriter& write_totals(JsonWriter& json, const LogSummary::Totals& totals) {
  json.key("records").number(totals.records).key("batches").number(totals.batches);
  json.key("bytes").number(totals.bytes);
  return json.key("uncompressed_bytes").number(totals.uncompressed_bytes);
}

void write_summary(JsonWriter& json, const LogSummary& summary) {
  const auto write_known = [&](std::string_view key, int64_t number) {
    number >= 0 && summary.total.batches > 0 ? json.key(key).number(number) : json.key(key).null();
  };
  write_totals(json, summary.total).key("tombstones").number(summary.tombstones);
  json.key("control_batches").number(summary.control_batches);
  write_known("first_offset", summary.first_offset.value);
  write_known("last_offset", summary.last_offset.value);
  write_known("min_timestamp", summary.min_timestamp);
  write_known("max_timestamp", summary.max_timestamp);
  write_known("min_batch_bytes", summary.min_batch_bytes);
  write_known("max_batch_bytes", summary.max_batch_bytes);
  json.key("codecs").begin_object();
  for (const auto& [codec, totals] : summary.codecs) {
    write_totals(json.key(name_of(codec)).begin_object(), totals);
    json.key("ratio").real(ratio_of(totals)).end_object();
  }
  json.end_object().key("producers").begin_array();
  for (const auto& [id, producer] : summary.producers) {
    json.begin_object().key("id").number(id.value).key("epoch").number(producer.epoch.value);
    write_totals(json, producer.totals).key("first_offset").number(producer.first_offset.value);
    json.key("last_offset").number(producer.last_offset.value);
    json.key("commits").number(producer.commits).key("aborts").number(producer.aborts).end_object();
  }
  json.end_array().key("more_producers").boolean(summary.has_more_producers);
}

} // namespace

void print_summary(const std::string& name, const LogSummary& summary, bool as_json,
                   Output& output) {
  if (!as_json) {
    print_text(name, summary, output);
    return;
  }
  output.json_line([&](JsonWriter& json) {
    write_summary(json.key("file").string(name).key("type").string("summary"), summary);
  });
}

} // namespace beck::cmd::dump_log
