#include "pipeline/produce/item_converter.h"

namespace beck::pipeline {

Status ItemConverter::convert(const InputItem& item, int64_t now_ms) {
  record_.topic = defaults_.topic;
  record_.partition = defaults_.partition;
  record_.contents.timestamp = now_ms;
  record_.contents.key.reset();
  record_.contents.value.reset();
  record_.tag = item.number;
  BECK_TRY(item.status);
  headers_.clear();
  for (const auto& [key, value] : defaults_.headers) {
    headers_.push_back({key, value});
  }
  BECK_TRY(parser_.parse(item.text, record_, headers_));
  record::NewRecord& contents = record_.contents;
  contents.headers = headers_;
  if (defaults_.empty_is_null) {
    contents.key = contents.key == "" ? std::nullopt : contents.key;
    contents.value = contents.value == "" ? std::nullopt : contents.value;
  }
  return {};
}

} // namespace beck::pipeline
