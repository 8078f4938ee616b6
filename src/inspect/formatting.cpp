#include "inspect/formatting.h"

#include "base/text.h"
#include "config/near_misses.h"
#include "storage/meta_properties.h"

#include <algorithm>

namespace beck::inspect {
namespace {

constexpr int16_t dynamic_kraft_version = 1;

std::string text_of(const Properties& settings, std::string_view name) {
  const auto found = settings.find(name);
  return found == settings.end() ? "" : std::string(trim(found->second));
}

Result<NodeId> read_node_id(const Properties& settings) {
  const auto id = parse_number<int32_t>(
      text_of(settings, settings.contains("node.id") ? "node.id" : "broker.id"));
  if (!id || *id < 0) {
    return failure("node.id must be set to a number from 0 up");
  }
  return NodeId(*id);
}

Result<bool> read_is_controller(const Properties& settings) {
  std::vector<std::string> roles = split_list(text_of(settings, "process.roles"));
  const size_t brokers = std::erase(roles, "broker");
  const size_t controllers = std::erase(roles, "controller");
  if (!roles.empty() || brokers + controllers == 0) {
    return failure("process.roles must be set to broker, controller or both");
  }
  return controllers > 0;
}

Result<std::vector<std::string>> read_controller_listeners(const Properties& settings) {
  auto listeners = split_list(to_upper(text_of(settings, "controller.listener.names")));
  if (listeners.empty()) {
    return failure("controller.listener.names must name the controllers' listener");
  }
  return listeners;
}

/// Where other nodes reach this one's listener.
Result<Address> read_endpoint(const Properties& settings, const std::string& listener) {
  const std::string prefix = listener + "://";
  for (const char* setting : {"advertised.listeners", "listeners"}) {
    for (const std::string& item : split_list(text_of(settings, setting))) {
      if (!to_upper(item).starts_with(prefix)) {
        continue;
      }
      auto address = Address::parse(item.substr(prefix.size()));
      if (!address) {
        return address.error().within(setting);
      }
      if (address->host == "0.0.0.0" || address->host == "::") {
        return failure("no node can connect to {}; give {} an address in advertised.listeners",
                       address->host, listener);
      }
      return Address{address->host.empty() ? "localhost" : address->host, address->port};
    }
  }
  return failure("listeners lacks {}, which controller.listener.names gives", listener);
}

Result<InitialVoters> choose_voters(const Properties& settings, const FormatPlan& plan,
                                    const FormatChoices& choices, bool is_dynamic) {
  BECK_ASSIGN(const bool is_controller, read_is_controller(settings));
  const bool founds_quorum = choices.is_standalone || !choices.voters.empty();
  if (founds_quorum && !is_dynamic) {
    return failure("controller.quorum.voters fixes the quorum, which rules out --standalone and "
                   "--initial-controllers; set controller.quorum.bootstrap.servers in its place");
  }
  if (is_controller && is_dynamic && !founds_quorum && !choices.joins_later) {
    return failure("a controller without controller.quorum.voters needs --standalone, "
                   "--initial-controllers or --no-initial-controllers");
  }
  if (!choices.is_standalone) {
    return choices.voters;
  }
  if (!is_controller) {
    return failure("--standalone is for a controller, and process.roles has none");
  }
  BECK_ASSIGN(const Address address, read_endpoint(settings, plan.controller_listener));
  return InitialVoters{{plan.node_id, {address, Uuid::random()}}};
}

Result<std::vector<protocol::FeatureLevelRecord>> choose_bootstrap(metadata::FeatureLevels levels,
                                                                   bool is_dynamic) {
  using namespace metadata;
  const std::string release_feature(metadata_version_feature);
  const int16_t release = levels.emplace(release_feature, metadata_version::newest).first->second;
  const int16_t kraft_version = is_dynamic ? dynamic_kraft_version : 0;
  if (levels.emplace(kraft_version_feature, kraft_version).first->second != kraft_version) {
    return failure("kraft.version must be {} when controller.quorum.voters is {}", kraft_version,
                   is_dynamic ? "not set" : "set");
  }
  levels.merge(levels_of_release(release));
  std::vector<protocol::FeatureLevelRecord> records{{release_feature, release}};
  for (const auto& [feature, level] : levels) {
    BECK_ASSIGN(const auto needed, release_needed_by(feature, level));
    if (needed > release) {
      return failure("{}={} needs metadata.version {} or later", feature, level, *needed);
    }
    // The quorum keeps its own level, in a control record.
    if (level > 0 && feature != release_feature && feature != kraft_version_feature) {
      records.push_back({feature, level});
    }
  }
  if (release > metadata_version::newest) {
    return failure("metadata.version {} is not stable; the newest that is, is {}", release,
                   metadata_version::newest);
  }
  return records;
}

} // namespace

Result<NodeDirectories> NodeDirectories::from(const Properties& settings) {
  const auto plain = [](std::string path) {
    path.erase(std::max<size_t>(path.find_last_not_of('/') + 1, 1));
    return path;
  };
  std::vector<std::string> paths =
      split_list(text_of(settings, settings.contains("log.dirs") ? "log.dirs" : "log.dir"));
  if (const std::string separate = text_of(settings, "metadata.log.dir"); !separate.empty()) {
    paths.insert(paths.begin(), separate);
  }
  std::erase(paths, "");
  if (paths.empty()) {
    return failure("log.dirs must name a directory");
  }
  NodeDirectories directories{plain(paths.front())};
  std::ranges::transform(paths, std::inserter(directories.all, directories.all.end()), plain);
  return directories;
}

Result<InitialVoters> parse_initial_voters(std::string_view text) {
  InitialVoters voters;
  for (const std::string& item : split_list(text)) {
    const size_t at = item.find('@');
    const size_t colon = item.rfind(':');
    const auto id = parse_number<int32_t>(item.substr(0, at));
    const auto address = Address::parse(at < colon ? item.substr(at + 1, colon - at - 1) : "");
    const auto directory_id = Uuid::parse(item.substr(colon + 1));
    if (!id || *id < 0 || !address || address->host.empty() || !directory_id) {
      return failure("'{}' is not ID@HOST:PORT:DIRECTORY-ID", item);
    }
    if (storage::is_reserved_directory_id(*directory_id)) {
      return failure("the directory id in '{}' is a reserved one", item);
    }
    if (!voters.emplace(*id, controller::InitialVoter{*address, *directory_id}).second) {
      return failure("node {} is there twice", *id);
    }
  }
  if (voters.empty()) {
    return failure("it names no controller");
  }
  return voters;
}

Result<FormatPlan> FormatPlan::from(const Properties& settings, FormatChoices choices) {
  BECK_TRY(config::check_has_no_near_miss(settings));
  FormatPlan plan{.cluster_id = choices.cluster_id};
  const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~' && letter != '\\'; };
  if (plan.cluster_id.empty() || !std::ranges::all_of(plan.cluster_id, is_plain)) {
    return failure("'{}' cannot be a cluster's id; 'beck storage random-uuid' makes one",
                   plan.cluster_id);
  }
  BECK_ASSIGN(plan.node_id, read_node_id(settings));
  BECK_ASSIGN(plan.directories, NodeDirectories::from(settings));
  BECK_ASSIGN(const auto listeners, read_controller_listeners(settings));
  plan.controller_listener = listeners.front();
  const bool is_dynamic = text_of(settings, "controller.quorum.voters").empty();
  BECK_ASSIGN(plan.voters, choose_voters(settings, plan, choices, is_dynamic));
  BECK_ASSIGN(plan.bootstrap, choose_bootstrap(std::move(choices.features), is_dynamic));
  plan.credentials = std::move(choices.credentials);
  if (constexpr int16_t needed = metadata::metadata_version::scram;
      !plan.credentials.empty() && plan.bootstrap.front().feature_level < needed) {
    return failure("SCRAM credentials need metadata.version {} or later",
                   metadata::release_name(needed).value_or(""));
  }
  return plan;
}

Result<bool> FormatPlan::is_formatted(FileSystem& file_system, const std::string& directory) const {
  BECK_ASSIGN(const auto meta, storage::MetaProperties::read(file_system, directory));
  if (meta && meta->cluster_id != cluster_id) {
    return failure("{} belongs to the cluster {}, not to {}", directory, meta->cluster_id,
                   cluster_id);
  }
  if (meta && meta->node_id != node_id) {
    return failure("{} belongs to node {}, not to {}", directory, meta->node_id, node_id);
  }
  return meta.has_value();
}

Result<Uuid> FormatPlan::format(FileSystem& file_system, const std::string& directory) const {
  BECK_TRY(file_system.make_directory(directory));
  controller::DirectoryFormat contents{.meta_properties = {cluster_id, node_id, Uuid::random()},
                                       .bootstrap = {bootstrap.begin(), bootstrap.end()},
                                       .metadata_version = bootstrap.front().feature_level,
                                       .controller_listener = controller_listener};
  contents.bootstrap.insert(contents.bootstrap.end(), credentials.begin(), credentials.end());
  if (directory == directories.metadata) {
    contents.voters = voters;
  }
  if (const auto self = contents.voters.find(node_id); self != contents.voters.end()) {
    contents.meta_properties.directory_id = self->second.directory_id;
  }
  BECK_TRY(contents.write(file_system, directory));
  return contents.meta_properties.directory_id;
}

Result<ControllerIdentity> ControllerIdentity::read(FileSystem& file_system,
                                                    const Properties& settings) {
  ControllerIdentity identity;
  BECK_ASSIGN(identity.id, read_node_id(settings));
  BECK_ASSIGN(const bool is_controller, read_is_controller(settings));
  if (!is_controller) {
    return failure("process.roles has no controller");
  }
  BECK_ASSIGN(const auto listeners, read_controller_listeners(settings));
  for (const std::string& listener : listeners) {
    BECK_ASSIGN(const Address address, read_endpoint(settings, listener));
    identity.endpoints.emplace_back(listener, address);
  }
  BECK_ASSIGN(const auto directories, NodeDirectories::from(settings));
  BECK_ASSIGN(const auto meta, storage::MetaProperties::read(file_system, directories.metadata));
  if (!meta) {
    return failure("{} is not formatted; see 'beck storage format --no-initial-controllers'",
                   directories.metadata);
  }
  if (meta->node_id != identity.id) {
    return failure("{} belongs to node {}, not to {}", directories.metadata, meta->node_id,
                   identity.id);
  }
  if (!meta->directory_id.is_set()) {
    return failure("{} has no directory.id; start its controller first", directories.metadata);
  }
  identity.directory_id = meta->directory_id;
  return identity;
}

} // namespace beck::inspect
