#include "storage/clean_marker.h"

#include "base/text.h"

namespace beck::storage {
namespace {

constexpr std::string_view heading = R"({"version":0,"brokerEpoch":)";

} // namespace

std::string format_clean_marker(BrokerEpoch broker_epoch) {
  return fmt::format("{}{}}}", heading, broker_epoch);
}

std::optional<BrokerEpoch> parse_clean_marker(std::string_view text) {
  if (!text.starts_with(heading) || !text.ends_with('}')) {
    return std::nullopt;
  }
  text.remove_prefix(heading.size());
  text.remove_suffix(1);
  const auto epoch = parse_number<int64_t>(text);
  return epoch ? std::optional(BrokerEpoch(*epoch)) : std::nullopt;
}

} // namespace beck::storage
