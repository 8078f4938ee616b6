#include "broker/lifecycle/identity.h"

#include "base/logging.h"
#include "controller/activation.h"
#include "controller/directory_format.h"
#include "quorum/snapshot.h"
#include "storage/file_names.h"
#include "storage/meta_properties.h"

#include <algorithm>

namespace beck::broker {
namespace {

using storage::DataDirectory;
using storage::MetaProperties;

constexpr NodeId new_node_id{1};

/// Formatting a directory that is in use for something else would put that at risk. What an
/// interrupted format leaves is no obstacle.
Status check_is_unused(FileSystem& file_system, const std::string& directory) {
  const std::string log_directory = quorum::log_directory(directory);
  BECK_ASSIGN(const auto entries, file_system.list(directory));
  for (const DirectoryEntry& entry : entries) {
    if (entry.name == "partition.metadata" ||
        storage::offset_in_name(entry.name, storage::log_suffix)) {
      return failure("{} is a partition's directory; name the one above it", directory);
    }
    bool is_harmless = !entry.is_directory || entry.name == "lost+found";
    if (!is_harmless && entry.name == file_name_of(log_directory)) {
      BECK_ASSIGN(const auto files, file_system.list(log_directory));
      is_harmless = std::ranges::none_of(files, [](const DirectoryEntry& file) {
        return file.name.ends_with(storage::log_suffix);
      });
    }
    if (!is_harmless) {
      return failure("{} holds the directory {} but no meta.properties; restore that file, or "
                     "choose an empty --data-dir",
                     directory, entry.name);
    }
  }
  return {};
}

/// The directories that are formatted.
using Formatted = std::map<const DataDirectory*, MetaProperties>;

Status check_belong_together(const Formatted& formatted, NodeId configured_id) {
  std::map<Uuid, const DataDirectory*> by_id;
  for (const auto& [directory, meta] : formatted) {
    const auto& [first, first_meta] = *formatted.begin();
    if (configured_id.is_set() && configured_id != meta.node_id) {
      return failure("node.id is {}, but {} belongs to node {}", configured_id, directory->path(),
                     meta.node_id);
    }
    if (meta.cluster_id != first_meta.cluster_id || meta.node_id != first_meta.node_id) {
      return failure("{} and {} belong to different clusters or nodes", first->path(),
                     directory->path());
    }
    const auto [other, is_new] = by_id.emplace(meta.directory_id, directory);
    if (!is_new && meta.directory_id.is_set()) {
      return failure("{} and {} have the same directory.id, so one is a copy of the other",
                     other->second->path(), directory->path());
    }
  }
  return {};
}

Status check_metadata_log(const storage::DataDirectories& directories, const Formatted& formatted,
                          bool is_only_copy) {
  const auto has_log = [](const DataDirectory& directory) {
    return directory.file_system().exists(quorum::log_directory(directory.path()));
  };
  const DataDirectory& home = directories.for_metadata();
  for (const auto& directory : directories.all()) {
    if (directory.get() != &home && has_log(*directory)) {
      return failure("the metadata log is in {}, not in {}; put that first in log.dirs, or set "
                     "metadata.log.dir",
                     directory->path(), home.path());
    }
  }
  if (!is_only_copy) {
    return {};
  }
  // That directory is formatted first, so without it the others have lost their log.
  if (!formatted.empty() && !formatted.contains(&home)) {
    return failure("{} is formatted, but {}, which should hold its metadata log, is not",
                   formatted.begin()->first->path(), home.path());
  }
  if (!has_log(home) && !directories.partitions().empty()) {
    return failure("{} has no metadata log, so what the partitions are cannot be known",
                   home.path());
  }
  return {};
}

Result<MetaProperties> format_new_cluster(const config::NodeConfig& config,
                                          const DataDirectory& directory) {
  MetaProperties meta{Uuid::random().to_string(),
                      config.node_id.is_set() ? config.node_id : new_node_id, Uuid::random()};
  // Without a listener it has Kafka's usual one, for Kafka to find should it take over.
  Address address{"localhost", 9093};
  for (const config::Listener& listener : config.controller_listeners) {
    if (listener.name == config.controller_listener_name) {
      address = listener.advertised.value_or(Address{address.host, listener.address.port});
    }
  }
  const controller::DirectoryFormat format{.meta_properties = meta,
                                           .bootstrap = controller::new_cluster_records(),
                                           .metadata_version = metadata::metadata_version::newest,
                                           .voters = {{meta.node_id, {address, meta.directory_id}}},
                                           .controller_listener = config.controller_listener_name};
  BECK_TRY(format.write(directory.file_system(), directory.path()));
  return meta;
}

} // namespace

Result<Identity> adopt_or_format(const config::NodeConfig& config,
                                 const storage::DataDirectories& directories) {
  Formatted formatted;
  for (const auto& directory : directories.all()) {
    BECK_ASSIGN(const auto meta, MetaProperties::read(directory->file_system(), directory->path()));
    if (meta) {
      formatted[directory.get()] = *meta;
    } else if (!config.policy().formats_new_directories) {
      // An empty directory may be a disk that is not mounted, whose replicas would begin again.
      return failure("{} is not formatted; if it is new, run 'beck storage format --cluster-id ID "
                     "--config FILE' with the cluster's id",
                     directory->path());
    } else {
      BECK_TRY(check_is_unused(directory->file_system(), directory->path()));
    }
  }
  BECK_TRY(check_belong_together(formatted, config.node_id));
  BECK_TRY(check_metadata_log(directories, formatted, config.policy().has_only_metadata_log));

  const DataDirectory& home = directories.for_metadata();
  const bool is_new_cluster = formatted.empty();
  if (is_new_cluster) {
    BECK_ASSIGN(formatted[&home], format_new_cluster(config, home));
  }
  Identity identity{formatted[&home].cluster_id, formatted[&home].node_id, is_new_cluster};
  for (const auto& directory : directories.all()) {
    if (!is_new_cluster && !formatted.contains(directory.get())) {
      log_warning("{} is empty, and becomes a new data directory; if a disk should be mounted "
                  "there, stop the broker and mount it",
                  directory->path());
    }
    MetaProperties& meta = formatted[directory.get()];
    if (!meta.directory_id.is_set()) {
      meta = {identity.cluster_id, identity.node_id, Uuid::random()};
      BECK_TRY(meta.write(directory->file_system(), directory->path()));
    }
    directory->set_id(meta.directory_id);
  }
  return identity;
}

} // namespace beck::broker
