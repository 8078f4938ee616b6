#pragma once

#include "base/address.h"
#include "base/file_system.h"
#include "base/ids.h"
#include "base/uuid.h"
#include "config/properties.h"
#include "controller/directory_format.h"
#include "metadata/releases.h"
#include "protocol/records/cluster_records.h"
#include "protocol/records/security_records.h"

#include <set>

// Preparing the directories of any node of a KRaft cluster: a broker or a controller, beck's or
// Apache's. Only the settings that bear on that are read.

namespace beck::inspect {

struct NodeDirectories {
  /// Holds the metadata log.
  std::string metadata;
  /// That one too.
  std::set<std::string> all;

  static Result<NodeDirectories> from(const Properties& settings);
};

using controller::InitialVoters;

/// From "ID@HOST:PORT:DIRECTORY-ID,...".
Result<InitialVoters> parse_initial_voters(std::string_view text);

struct FormatChoices {
  std::string cluster_id;
  /// Those that are not to have their release's default.
  metadata::FeatureLevels features;
  /// A controller without controller.quorum.voters needs one of these three.
  bool is_standalone = false;
  bool joins_later = false;
  InitialVoters voters;
  std::vector<protocol::UserScramCredentialRecord> credentials;
};

/// What a node's directories are formatted with, checked.
struct FormatPlan {
  std::string cluster_id;
  NodeId node_id;
  NodeDirectories directories;
  /// What a controller writes first in a new cluster, metadata.version leading.
  std::vector<protocol::FeatureLevelRecord> bootstrap;
  /// What it writes next.
  std::vector<protocol::UserScramCredentialRecord> credentials;
  /// Empty unless this node brings a dynamic quorum (KIP-853) into being.
  InitialVoters voters;
  std::string controller_listener;

  static Result<FormatPlan> from(const Properties& settings, FormatChoices choices);

  /// False for an empty or missing directory. One of another cluster or node is an error.
  Result<bool> is_formatted(FileSystem& file_system, const std::string& directory) const;
  /// Synced, with meta.properties last. Returns the directory's id.
  Result<Uuid> format(FileSystem& file_system, const std::string& directory) const;
};

/// What a quorum must know of a controller, beck's or Apache's, to give it a vote.
struct ControllerIdentity {
  NodeId id;
  /// Of the directory that holds its metadata log.
  Uuid directory_id;
  /// Where each of controller.listener.names is reached, in that order.
  std::vector<std::pair<std::string, Address>> endpoints;

  /// From its settings, and from the meta.properties that they lead to.
  static Result<ControllerIdentity> read(FileSystem& file_system, const Properties& settings);
};

} // namespace beck::inspect
