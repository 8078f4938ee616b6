#pragma once

#include "metadata/cluster_image.h"

namespace beck::inspect {

/// What a directory of __cluster_metadata says, as far as it can be read without a gap.
struct StoredMetadata {
  /// Empty if there is no metadata log.
  std::string path;
  /// Why the log was not read to its end, if so.
  std::string fault;
  /// The snapshot that it was read from, if any, and that snapshot's end.
  std::string snapshot_path;
  Offset snapshot_offset{0};
  Offset end_offset{0};

  std::shared_ptr<const metadata::ClusterImage> image = std::make_shared<metadata::ClusterImage>();
  /// Empty at kraft.version 0, where they are a setting.
  std::vector<NodeId> voters;

  // What a broker of beck's has no use for.
  /// By protocol::resource_type and name.
  std::map<std::pair<int8_t, std::string>, Properties> other_configs;

  /// Passes over a damaged snapshot if an older one, or the log, can stand in for it.
  static StoredMetadata read(const std::string& path);
};

} // namespace beck::inspect
