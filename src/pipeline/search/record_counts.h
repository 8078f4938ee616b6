#pragma once

#include "base/json_path.h"
#include "client/consumer/fetch_queue.h"
#include "pipeline/formats/record_decoder.h"

#include <unordered_map>

namespace beck::pipeline {

/// Counts records by one of their fields. It keeps each distinct value in memory.
class RecordCounts {
public:
  struct Row {
    /// As JSON. Empty for the records that lack the field.
    std::string value;
    int64_t count = 0;
  };

  /// `field` is a path into the value, or one of "key", "topic", "partition" and "header:NAME".
  /// `decoder` is quiet, and outlives the result.
  static Result<RecordCounts> by(std::string_view field, RecordDecoder& decoder);

  Status add(const client::ConsumedRecord& record);
  /// The greatest count first, and equal ones by their values.
  std::vector<Row> rows() const;
  /// Whether it has looked into values, and none was JSON.
  bool has_found_no_json() const { return has_tried_json_ && !has_found_json_; }

private:
  enum class Field : uint8_t { key, topic, partition, header, path };

  RecordCounts(Field field, RecordDecoder& decoder) : field_(field), decoder_(&decoder) {}

  Status find_value(const client::ConsumedRecord& record);

  Field field_;
  RecordDecoder* decoder_;
  std::string header_;
  std::optional<JsonPath> path_;
  JsonDocument document_;
  std::string value_;
  std::unordered_map<std::string, int64_t> counts_;
  bool has_tried_json_ = false;
  bool has_found_json_ = false;
};

} // namespace beck::pipeline
