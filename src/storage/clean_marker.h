#pragma once

#include "base/ids.h"

#include <optional>

// The file that says that a data directory's logs were all synced, and by which incarnation of the
// broker. An empty one does not count.

namespace beck::storage {

constexpr std::string_view clean_marker_name = ".kafka_cleanshutdown";

std::string format_clean_marker(BrokerEpoch broker_epoch);
/// Nothing if it is damaged.
std::optional<BrokerEpoch> parse_clean_marker(std::string_view text);

} // namespace beck::storage
