#pragma once

#include "base/address.h"
#include "metadata/record.h"
#include "storage/meta_properties.h"

#include <map>

// The files that make an empty directory a node's data directory. Both `beck storage format` and a
// lone node's first start write them through this.

namespace beck::controller {

/// One of the controllers with which a dynamic quorum (KIP-853) begins.
struct InitialVoter {
  Address address;
  Uuid directory_id;
};
using InitialVoters = std::map<NodeId, InitialVoter>;

struct DirectoryFormat {
  storage::MetaProperties meta_properties;
  /// The records of "bootstrap.checkpoint", and the metadata.version that they are encoded for.
  std::vector<metadata::Record> bootstrap;
  int16_t metadata_version = 0;
  /// Empty unless the directory holds the metadata log of a node that founds a dynamic quorum.
  InitialVoters voters;
  /// The name of the listener at the voters' addresses.
  std::string controller_listener;

  /// Writes the files into a directory that exists. They are durable on return. "meta.properties"
  /// comes last, so a directory whose format was interrupted still counts as unformatted.
  Status write(FileSystem& file_system, const std::string& directory) const;
};

} // namespace beck::controller
