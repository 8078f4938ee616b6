#include "cmd/files/dump_log/records.h"
#include "inspect/record_json.h"

namespace beck::cmd::dump_log {
namespace {

Result<InternalRecord> decode_metadata(const record::Record& record) {
  BECK_ASSIGN(std::string value, inspect::metadata_record_json(record.value.value_or("")));
  return InternalRecord{.value = std::move(value), .is_json = true};
}

Result<inspect::GroupRecordJson> to_json(InternalTopic topic, const record::Record& record) {
  const ByteView key = record.key.value_or("");
  switch (topic) {
  case InternalTopic::transactions:
    return inspect::transaction_record_json(key, record.value);
  case InternalTopic::share_state:
    return inspect::share_state_record_json(key, record.value);
  default:
    return inspect::group_record_json(key, record.value);
  }
}

Result<InternalRecord> decode_group(InternalTopic topic, const record::Record& record) {
  BECK_ASSIGN(auto json, to_json(topic, record));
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
