#include "pipeline/workers/work_item.h"

#include "base/base64.h"
#include "base/text.h"
#include "pipeline/formats/formatter.h"
#include "pipeline/formats/record_decoder.h"

#include <algorithm>
#include <map>

namespace beck::pipeline {
namespace {

constexpr const char* topic_header = "beck.origin.topic";
constexpr const char* partition_header = "beck.origin.partition";
constexpr const char* offset_header = "beck.origin.offset";
constexpr const char* timestamp_header = "beck.origin.timestamp";
constexpr const char* group_header = "beck.group";
constexpr const char* tries_header = "beck.tries";
constexpr const char* failure_header = "beck.failure";
constexpr const char* stderr_header = "beck.stderr";
constexpr const char* retry_at_header = "beck.retry.at";

bool is_history(const WorkItem::Headers::value_type& header) {
  constexpr std::string_view names[] = {topic_header,     partition_header, offset_header,
                                        timestamp_header, group_header,     tries_header,
                                        failure_header,   stderr_header,    retry_at_header};
  return std::ranges::count(names, header.first) > 0;
}

/// A record that someone else wrote to the retry topic has none, and starts with its first try.
void take_up_history(WorkItem& item) {
  std::map<std::string, std::string> found;
  for (const auto& [name, value] : item.headers) {
    found[name] = value.value_or("");
  }
  const auto partition = parse_number<int32_t>(found[partition_header]);
  const auto offset = parse_number<int64_t>(found[offset_header]);
  const auto tries = parse_number<uint32_t>(found[tries_header]);
  if (!partition || !offset || !tries || found[topic_header].empty()) {
    return;
  }
  item.origin = {found[topic_header], *partition};
  item.offset = Offset(*offset);
  item.timestamp = parse_number<int64_t>(found[timestamp_header]).value_or(item.timestamp);
  item.group = found[group_header];
  item.failed_tries = *tries;
  item.retry_at_ms =
      std::max<int64_t>(parse_number<int64_t>(found[retry_at_header]).value_or(0), 0);
  std::erase_if(item.headers, is_history);
}

} // namespace

WorkItem WorkItem::from(const client::ConsumedRecord& record, bool is_retry) {
  WorkItem item{*record.partition, record.offset, record.timestamp,
                std::optional<Bytes>(record.key), std::optional<Bytes>(record.value)};
  for (const record::Header& header : record.headers()) {
    item.headers.emplace_back(header.key, header.value);
  }
  if (is_retry) {
    take_up_history(item);
  }
  return item;
}

Status WorkItem::decode(const client::ConsumedRecord& record, RecordDecoder* decoder) {
  if (decoder != nullptr) {
    BECK_ASSIGN(const DecodedRecord* parts, decoder->decode(record, *record.partition));
    decoded = {std::optional<Bytes>(parts->key.text), std::optional<Bytes>(parts->value.text),
               parts->fault};
  }
  return {};
}

WorkItem::Headers WorkItem::headers_with_history() const {
  Headers all = headers;
  std::erase_if(all, is_history);
  all.emplace_back(topic_header, origin.topic);
  all.emplace_back(partition_header, std::to_string(origin.partition));
  all.emplace_back(offset_header, std::to_string(offset.value));
  all.emplace_back(timestamp_header, std::to_string(timestamp));
  all.emplace_back(group_header, group);
  all.emplace_back(tries_header, std::to_string(failed_tries));
  all.emplace_back(failure_header, failure);
  if (!stderr_tail.empty()) {
    all.emplace_back(stderr_header, stderr_tail);
  }
  if (retry_at_ms != 0) {
    all.emplace_back(retry_at_header, std::to_string(retry_at_ms));
  }
  return all;
}

Variables WorkItem::variables(Variables others) const {
  std::vector<record::Header> views;
  for (const auto& [name, bytes] : headers) {
    views.push_back({name, bytes});
  }
  Variables variables = std::move(others);
  variables["BECK_TOPIC"] = origin.topic;
  variables["BECK_PARTITION"] = std::to_string(origin.partition);
  variables["BECK_OFFSET"] = std::to_string(offset.value);
  variables["BECK_TIMESTAMP"] = std::to_string(timestamp);
  variables["BECK_TRY"] = std::to_string(failed_tries + 1);
  JsonWriter json(variables["BECK_HEADERS"].emplace());
  write_headers(json, views);
  auto& plain_key = variables["BECK_KEY"];
  auto& encoded_key = variables["BECK_KEY_BASE64"];
  const std::optional<Bytes>& shown_key = decoded ? decoded->key : key;
  if (shown_key && shown_key->find('\0') != Bytes::npos) {
    append_base64(encoded_key.emplace(), *shown_key);
  } else {
    plain_key = shown_key;
  }
  auto& fault = variables["BECK_DECODE_ERROR"];
  if (decoded && !decoded->fault.empty()) {
    fault = decoded->fault;
  }
  return variables;
}

} // namespace beck::pipeline
