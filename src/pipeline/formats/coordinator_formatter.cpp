#include "inspect/record_json.h"
#include "pipeline/formats/formatter.h"
#include "protocol/topic_name.h"

#include <algorithm>

namespace beck::pipeline {
namespace {

struct CoordinatorFormatter {
  std::string_view name;
  std::string_view topic;
  /// The types of record that it prints.
  int16_t first_type = 0;
  int16_t last_type = INT16_MAX;
};

constexpr CoordinatorFormatter coordinator_formatters[] = {
    {"OffsetsMessageFormatter", protocol::offsets_topic, 0, 1},
    {"GroupMetadataMessageFormatter", protocol::offsets_topic, 2, 2},
    {"ShareGroupMessageFormatter", protocol::offsets_topic, 10, 15},
    {"TransactionLogMessageFormatter", protocol::transaction_state_topic},
    {"group.share.ShareGroupStateMessageFormatter", protocol::share_state_topic}};

/// kafka-dump-log.sh has the number in {"type":"1","data":...} in quotes, and the formatters do
/// not.
std::string with_bare_number(std::string json) {
  const size_t open = json.find(':') + 1;
  return json.erase(json.find('"', open + 1), 1).erase(open, 1);
}

} // namespace

Formatter make_coordinator_formatter(std::string_view name, bool is_terminal) {
  const auto* found = std::ranges::find(coordinator_formatters, name, &CoordinatorFormatter::name);
  if (found == std::end(coordinator_formatters)) {
    return {};
  }
  return [found, is_terminal](const client::ConsumedRecord& record, std::string& out) -> Status {
    const auto type = ByteReader(record.key.value_or("")).read<int16_t>();
    if (!record.key || type < found->first_type || type > found->last_type) {
      return {};
    }
    BECK_ASSIGN(auto json,
                inspect::coordinator_record_json(found->topic, *record.key, record.value, true));
    if (json.key.empty()) {
      return {};
    }
    const size_t start = out.size();
    out += fmt::format(R"({{"key":{},"value":{}}})", with_bare_number(std::move(json.key)),
                       json.value.empty() ? "null" : with_bare_number(std::move(json.value)));
    if (is_terminal) {
      escape_for_terminal(out, start, Escapes::json);
    }
    // Kafka's put nothing between two records.
    out += is_terminal ? "\n" : "";
    return {};
  };
}

} // namespace beck::pipeline
