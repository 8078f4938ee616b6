#include "cmd/files/dump_log/records.h"
#include "inspect/record_json.h"
#include "protocol/topic_name.h"

namespace beck::cmd::dump_log {
namespace {

Result<InternalRecord> decode_metadata(const record::Record& record) {
  BECK_ASSIGN(std::string value, inspect::metadata_record_json(record.value.value_or("")));
  return InternalRecord{.value = std::move(value), .is_json = true};
}

std::string_view name_of(InternalTopic topic) {
  return topic == InternalTopic::transactions  ? protocol::transaction_state_topic
         : topic == InternalTopic::share_state ? protocol::share_state_topic
                                               : protocol::offsets_topic;
}

Result<InternalRecord> decode_group(InternalTopic topic, const record::Record& record) {
  BECK_ASSIGN(auto json, inspect::coordinator_record_json(name_of(topic), record.key.value_or(""),
                                                          record.value));
  if (json.key.empty()) {
    return InternalRecord{
        fmt::format("Unknown record type {} at offset {}, skipping.", json.type, record.offset)};
  }
  return InternalRecord{std::move(json.key), std::move(json.value), true};
}

} // namespace

InternalRecord decode_internal(Dump& dump, const record::Record& record) {
  const bool is_metadata = dump.options.internal_topic == InternalTopic::metadata;
  auto decoded =
      is_metadata ? decode_metadata(record) : decode_group(dump.options.internal_topic, record);
  if (decoded) {
    return *std::move(decoded);
  }
  const std::string& reason = decoded.error().message;
  dump.faults.push_back(fmt::format("offset {}: {}", record.offset, reason));
  if (is_metadata) {
    return {.value = fmt::format("Error at {}, skipping. {}", record.offset, reason)};
  }
  return {.key = fmt::format("Error at offset {}, skipping. {}", record.offset, reason)};
}

} // namespace beck::cmd::dump_log
