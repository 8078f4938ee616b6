#include "pipeline/search/record_counts.h"

#include <algorithm>

namespace beck::pipeline {

Result<RecordCounts> RecordCounts::by(std::string_view field, RecordDecoder& decoder) {
  constexpr std::string_view words[] = {"key", "topic", "partition"};
  constexpr std::string_view header_prefix = "header:";
  if (const auto* word = std::ranges::find(words, field); word != std::end(words)) {
    return RecordCounts(static_cast<Field>(word - std::begin(words)), decoder);
  }
  RecordCounts counts(field.starts_with(header_prefix) ? Field::header : Field::path, decoder);
  if (counts.field_ == Field::header) {
    counts.header_ = field.substr(header_prefix.size());
  } else {
    BECK_ASSIGN(counts.path_, JsonPath::parse(field));
  }
  return counts;
}

Status RecordCounts::find_value(const client::ConsumedRecord& record) {
  JsonWriter json(value_);
  if (field_ == Field::topic) {
    json.string(record.partition->topic);
  } else if (field_ == Field::partition) {
    json.number(record.partition->partition);
  } else if (field_ == Field::header) {
    if (const auto value = record.last_header(header_)) {
      json.bytes(*value);
    }
  } else if (field_ == Field::key && record.key) {
    BECK_ASSIGN(const DecodedPart key,
                decoder_->decode(record, schema::RecordPart::key, *record.partition));
    write_part(json, key);
  } else if (field_ == Field::path && record.value) {
    BECK_ASSIGN(const DecodedPart value,
                decoder_->decode(record, schema::RecordPart::value, *record.partition));
    const auto root = document_.parse(*value.text);
    has_tried_json_ = true;
    has_found_json_ = has_found_json_ || root;
    if (const JsonValue* found = root ? path_->find(**root) : nullptr) {
      append_json(value_, *found);
    }
  }
  return {};
}

Status RecordCounts::add(const client::ConsumedRecord& record) {
  value_.clear();
  BECK_TRY(find_value(record));
  ++counts_[value_];
  return {};
}

std::vector<RecordCounts::Row> RecordCounts::rows() const {
  std::vector<Row> rows;
  rows.reserve(counts_.size());
  for (const auto& [value, count] : counts_) {
    rows.push_back({value, count});
  }
  std::ranges::sort(rows, [](const Row& left, const Row& right) {
    return std::tie(right.count, left.value) < std::tie(left.count, right.value);
  });
  return rows;
}

} // namespace beck::pipeline
