#include "broker/identity.h"

#include "controller/embedded_controller.h"
#include "storage/file_names.h"

#include <algorithm>

namespace beck::broker {
namespace {

constexpr NodeId new_node_id{1};

/// Formatting a directory that is in use for something else would put that at risk. What an
/// interrupted format leaves is no obstacle.
Status check_is_unused(FileSystem& file_system, const std::string& directory) {
  const std::string log_directory = quorum::LoneVoter::log_directory(directory);
  BECK_ASSIGN(const auto entries, file_system.list(directory));
  for (const DirectoryEntry& entry : entries) {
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

Result<storage::MetaProperties> format(FileSystem& file_system, const config::NodeConfig& config) {
  const std::string& directory = config.data_directory;
  BECK_TRY(check_is_unused(file_system, directory));
  storage::MetaProperties meta{Uuid::random().to_string(),
                               config.node_id.is_set() ? config.node_id : new_node_id,
                               Uuid::random()};
  const config::Listener& listener = config.controller_listener;
  Address address = listener.advertised.value_or(listener.address);
  address.host = address.host.empty() ? "localhost" : address.host;
  BECK_TRY(controller::EmbeddedController::format(
      file_system, directory, {meta.node_id, meta.directory_id, listener.name, address}));
  BECK_TRY(meta.write(file_system, directory));
  return meta;
}

} // namespace

Result<storage::MetaProperties> adopt_or_format(FileSystem& file_system,
                                                const config::NodeConfig& config) {
  BECK_ASSIGN(auto meta, storage::MetaProperties::read(file_system, config.data_directory));
  if (!meta) {
    return format(file_system, config);
  }
  if (config.node_id.is_set() && config.node_id != meta->node_id) {
    return failure("node.id is {}, but {} belongs to node {}", config.node_id,
                   config.data_directory, meta->node_id);
  }
  if (!file_system.exists(quorum::LoneVoter::log_directory(config.data_directory))) {
    const auto entries = file_system.list(config.data_directory);
    if (entries && std::ranges::any_of(*entries, [](const DirectoryEntry& entry) {
          return entry.is_directory && storage::parse_partition_directory(entry.name);
        })) {
      return failure("{} has partitions but no metadata log, so what they are cannot be known",
                     config.data_directory);
    }
  }
  if (!meta->directory_id.is_set()) {
    meta->directory_id = Uuid::random();
    BECK_TRY(meta->write(file_system, config.data_directory));
  }
  return *meta;
}

} // namespace beck::broker
