#pragma once

#include "client/consumer/record_selector.h"
#include "cmd/cli/output.h"
#include "inspect/index_file.h"
#include "inspect/log_summary.h"
#include "pipeline/formats/record_decoder.h"

namespace beck::cmd::dump_log {

/// How a key or a value is shown.
enum class Decoder : uint8_t { text, bytes, int32, int64 };

/// Whose records are decoded, in place of that.
enum class InternalTopic : uint8_t { none, offsets, transactions, metadata, share_state };

struct Options {
  bool json = false;
  bool shows_records = false;
  bool shows_record_metadata = true;
  bool shows_contents = false;
  Decoder key_decoder = Decoder::text;
  Decoder value_decoder = Decoder::text;
  InternalTopic internal_topic = InternalTopic::none;
  std::optional<int64_t> max_bytes;
  /// Both are included.
  Offset first_offset{INT64_MIN};
  Offset last_offset{INT64_MAX};
  bool is_summary = false;
  bool shows_index_entries = true;
  bool checks_index_shape_only = false;

  bool shows(Offset offset) const { return offset >= first_offset && offset <= last_offset; }
};

/// The dumping of one file. Each function fails if it cannot go on, and lists lesser faults.
struct Dump {
  const Options& options;
  Output& output;
  std::string path;
  inspect::Faults faults;
  /// If set, it takes the batches, and nothing is printed.
  inspect::LogSummary* summary = nullptr;
  /// Null if no key or value is decoded by a schema or a format.
  pipeline::RecordDecoder* decoder = nullptr;
  /// Null for all records. Otherwise a batch is shown only if it has one that this chooses.
  client::RecordSelector* selector = nullptr;
  /// For those two. For a file that is in no partition's directory, the topic is the file's name.
  TopicPartition partition;

  /// A line of JSON that starts with the file and the type of the thing.
  template <class Function> void json_line(std::string_view type, const Function& write_fields) {
    output.json_line([&](JsonWriter& json) {
      write_fields(json.key("file").string(path).key("type").string(type));
    });
  }
};

/// For a segment or a snapshot of the metadata.
Status dump_batches(Dump& dump);

Status dump_offset_index(Dump& dump);
Status dump_time_index(Dump& dump);
Status dump_transaction_index(Dump& dump);
Status dump_producer_snapshot(Dump& dump);

void print_summary(const std::string& name, const inspect::LogSummary& summary, bool as_json,
                   Output& output);

/// As Java prints an OptionalLong.
inline std::string optional_long(bool is_present, int64_t value) {
  return is_present ? fmt::format("OptionalLong[{}]", value) : "OptionalLong.empty";
}

} // namespace beck::cmd::dump_log
