#pragma once

#include "base/file_system.h"
#include "base/ids.h"
#include "base/uuid.h"

namespace beck::storage {

/// "meta.properties": whose a data directory is. Writing it is the last step of formatting one.
struct MetaProperties {
  std::string cluster_id;
  NodeId node_id;
  /// Unset in a directory from before Kafka 3.7.
  Uuid directory_id;

  /// Nothing if the directory is not formatted. One from the ZooKeeper era is an error.
  static Result<std::optional<MetaProperties>> read(FileSystem& file_system,
                                                    const std::string& directory);
  Status write(FileSystem& file_system, const std::string& directory) const;
};

/// Kafka keeps the first hundred for meanings such as "unassigned" (KIP-858).
inline bool is_reserved_directory_id(Uuid id) {
  return id.high == 0 && id.low < 100;
}

} // namespace beck::storage
