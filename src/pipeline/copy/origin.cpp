#include "pipeline/copy/origin.h"

#include "base/text.h"

#include <algorithm>

namespace beck::pipeline {
namespace {

struct OriginHeaders {
  std::string_view topic;
  std::string_view partition;
  /// Spring writes a number as four bytes.
  bool is_binary = false;
};

/// Spring's retry topics use the second pair, and its dead-letter topics the third.
constexpr OriginHeaders origin_headers[] = {
    {"beck.origin.topic", "beck.origin.partition", false},
    {"kafka_original-topic", "kafka_original-partition", true},
    {"kafka_dlt-original-topic", "kafka_dlt-original-partition", true}};

constexpr std::string_view failure_header_prefixes[] = {
    "beck.origin.",     "beck.group",           "beck.tries",  "beck.failure",
    "beck.stderr",      "beck.retry.",          "kafka_dlt-",  "kafka_original-",
    "kafka_exception-", "kafka_key-exception-", "retry_topic-"};

/// Spring adds its headers again at each hop, so the first is the true origin.
std::optional<ByteView> first_header(const std::vector<record::Header>& headers,
                                     std::string_view key) {
  const auto found = std::ranges::find(headers, key, &record::Header::key);
  return found == headers.end() ? std::nullopt : found->value;
}

} // namespace

std::optional<Origin> take_origin(std::vector<record::Header>& headers) {
  for (const OriginHeaders& names : origin_headers) {
    const auto topic = first_header(headers, names.topic);
    if (!topic) {
      continue;
    }
    const ByteView number = first_header(headers, names.partition).value_or("");
    const Origin origin{*topic, names.is_binary && number.size() == sizeof(int32_t)
                                    ? load_big_endian<int32_t>(number.data())
                                    : parse_number<int32_t>(number)};
    std::erase_if(headers, [](const record::Header& header) {
      return std::ranges::any_of(failure_header_prefixes, [&](std::string_view start) {
        return header.key.starts_with(start);
      });
    });
    return origin;
  }
  return std::nullopt;
}

} // namespace beck::pipeline
