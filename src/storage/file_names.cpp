#include "storage/file_names.h"

#include "base/text.h"
#include "base/uuid.h"

namespace beck::storage {

std::string offset_file_path(std::string_view directory, Offset offset, std::string_view suffix) {
  return fmt::format("{}/{:020}{}", directory, offset, suffix);
}

std::optional<Offset> offset_in_name(std::string_view name, std::string_view suffix) {
  constexpr size_t digits = 20;
  if (name.size() != digits + suffix.size() || !name.ends_with(suffix) || name[0] != '0') {
    return std::nullopt;
  }
  const auto number = parse_number<int64_t>(name.substr(0, digits));
  return number ? std::optional(Offset(*number)) : std::nullopt;
}

std::optional<TopicPartition> parse_partition_directory(std::string_view name) {
  const size_t dash = name.rfind('-');
  const auto index = parse_number<int32_t>(name.substr(dash + 1));
  if (dash == std::string_view::npos || dash == 0 || !index) {
    return std::nullopt;
  }
  TopicPartition partition{std::string(name.substr(0, dash)), *index};
  return to_string(partition) == name ? std::optional(std::move(partition)) : std::nullopt;
}

std::optional<TopicPartition> parse_future_directory(std::string_view name) {
  return name.ends_with("-future") ? parse_partition_directory(name.substr(0, name.rfind('.')))
                                   : std::nullopt;
}

std::string retired_directory_name(const TopicPartition& partition, std::string_view fate) {
  constexpr size_t max_name_length = 255;
  const Uuid id = Uuid::random();
  const std::string suffix =
      fmt::format("-{}.{:016x}{:016x}-{}", partition.partition, id.high, id.low, fate);
  return partition.topic.substr(0, max_name_length - suffix.size()) + suffix;
}

} // namespace beck::storage
