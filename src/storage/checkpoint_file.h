#pragma once

#include "base/ids.h"
#include "base/result.h"

#include <map>
#include <vector>

// Kafka's text checkpoints: a line with the version, 0, a line with the count of rows, and the
// rows, whose fields are separated by spaces.

namespace beck::storage {

/// The rows of `text`, each with `field_count` views into it. An empty file has none.
Result<std::vector<std::vector<std::string_view>>> parse_checkpoint(std::string_view text,
                                                                    size_t field_count);

std::string format_checkpoint(const std::vector<std::string>& rows);

/// The files at the top of a data directory have a row "TOPIC PARTITION OFFSET" for each log.
using OffsetCheckpoint = std::map<TopicPartition, Offset>;

Result<OffsetCheckpoint> parse_offset_checkpoint(std::string_view text);
std::string format_offset_checkpoint(const OffsetCheckpoint& offsets);

} // namespace beck::storage
