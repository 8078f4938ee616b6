#include "client/admin/partition_filter.h"

#include "base/text.h"

namespace beck::client {
namespace {

std::optional<int64_t> parse_bound(std::string_view text, int64_t otherwise) {
  return text.empty() ? otherwise : std::optional<int64_t>(parse_number<uint32_t>(text));
}

Result<PartitionRange> parse_range(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  const std::vector<std::string_view> bounds = split(parts.size() > 1 ? parts[1] : "", '-');
  const auto first = parse_bound(bounds.front(), 0);
  const auto end = parse_bound(bounds.back(), INT64_MAX);
  if (parts.size() > 2 || bounds.size() > 2 || !first || !end) {
    return failure("'{}' is not of the form TOPIC, TOPIC:N or TOPIC:FIRST-END", text);
  }
  const bool is_single = bounds.size() == 1 && !bounds[0].empty();
  PartitionRange range{.first = *first, .end = is_single ? *first + 1 : *end};
  if (!parts[0].empty()) {
    BECK_ASSIGN(range.topics, TopicFilter::pattern(parts[0]));
  }
  return range;
}

} // namespace

Result<std::vector<PartitionRange>> parse_partition_ranges(std::string_view text) {
  std::vector<PartitionRange> ranges;
  // A comma at the end must not add an empty item, which would stand for everything.
  for (const std::string_view item : split(text.substr(0, text.find_last_not_of(',') + 1), ',')) {
    BECK_ASSIGN(ranges.emplace_back(), parse_range(item));
  }
  return ranges;
}

Result<std::vector<int32_t>> parse_partition_list(std::string_view text) {
  std::vector<int32_t> partitions;
  for (const std::string& item : split_list(text.substr(0, text.find_last_not_of(',') + 1))) {
    const auto partition = parse_number<int32_t>(item);
    if (!partition || *partition < 0) {
      return failure("'{}' is not a partition's number", item);
    }
    partitions.push_back(*partition);
  }
  return partitions;
}

} // namespace beck::client
