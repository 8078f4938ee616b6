#pragma once

#include "base/file_system.h"
#include "base/uuid.h"

// "partition.metadata" says which topic a partition's directory belongs to, since a name can be
// used again after a deletion.

namespace beck::storage {

/// Of __cluster_metadata, which no record describes.
constexpr Uuid metadata_topic_id{0, 1};

/// Unset if the file is missing or damaged.
Result<Uuid> read_topic_id(FileSystem& file_system, const std::string& directory);

/// Not synced.
Status write_topic_id(FileSystem& file_system, const std::string& directory, Uuid topic_id);

} // namespace beck::storage
