#pragma once

#include "base/bytes.h"
#include "base/ids.h"
#include "base/result.h"

#include <map>

// The file that kafka-consumer-groups.sh exports and imports. A line is
// GROUP,TOPIC,PARTITION,OFFSET or, when the command names one group, TOPIC,PARTITION,OFFSET.

namespace beck::client {

using OffsetsByGroup = std::map<std::string, std::map<TopicPartition, Offset>>;

std::string format_offsets_csv(const OffsetsByGroup& offsets, bool names_groups);

/// Lines without a group belong to `only_group`, and are an error without that. The encoding is
/// any that decode_text knows, and blank lines are skipped. Errors name the line.
Result<OffsetsByGroup> parse_offsets_csv(ByteView contents,
                                         const std::optional<std::string>& only_group);

} // namespace beck::client
