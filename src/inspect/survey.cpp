#include "inspect/survey.h"

#include "base/text.h"
#include "inspect/directory_lock.h"
#include "protocol/constants.h"
#include "protocol/topic_name.h"
#include "storage/clean_marker.h"
#include "storage/file_names.h"
#include "storage/partition_metadata.h"
#include "storage/start_offset.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace beck::inspect {
namespace {

Checkpoint read_checkpoint(const std::string& directory, std::string_view name) {
  Checkpoint checkpoint{fmt::format("{}/{}", directory, name)};
  const auto text = local_file_system().read_file(checkpoint.path);
  if (!text) {
    checkpoint.fault = is_missing_file(text.error()) ? "" : text.error().message;
    return checkpoint;
  }
  if (const auto whole = storage::parse_offset_checkpoint(*text); !whole) {
    checkpoint.fault = whole.error().message;
  } else if (!text->empty() && !text->ends_with('\n')) {
    checkpoint.fault = "its last row is cut short";
  }
  constexpr size_t heading_lines = 2;
  const std::vector<std::string_view> lines = split(*text, '\n');
  for (size_t i = heading_lines; i + 1 < lines.size(); ++i) {
    const auto row =
        storage::parse_offset_checkpoint(storage::format_checkpoint({std::string(lines[i])}));
    if (row && row->size() == 1 && protocol::check_topic_name(row->begin()->first.topic)) {
      checkpoint.offsets.insert(*row->begin());
    } else if (checkpoint.fault_position == 0) {
      checkpoint.fault = fmt::format("line {} is not a topic, a partition and an offset", i + 1);
      checkpoint.fault_position = lines[i].data() - text->data();
    }
  }
  checkpoint.is_whole = !text->empty() && checkpoint.fault.empty();
  return checkpoint;
}

Result<Directory> read_directory(const std::string& path, bool is_locked) {
  FileSystem& files = local_file_system();
  Directory directory{.path = path, .is_in_use = !is_locked && is_in_use(path)};
  const auto identity = storage::MetaProperties::read(files, path);
  if (identity && *identity) {
    directory.identity = **identity;
  } else {
    directory.identity =
        identity ? failure("{}/meta.properties is missing", path) : identity.error();
  }
  const auto marker = files.status(fmt::format("{}/{}", path, storage::clean_marker_name));
  directory.was_closed_cleanly = marker && marker->size > 0 && !directory.is_in_use;
  // These come before the logs are looked at, so that a running broker's are never ahead of them.
  directory.recovery_points = read_checkpoint(path, storage::recovery_points_name);
  directory.start_offsets = read_checkpoint(path, storage::start_offsets_name);
  directory.high_watermarks = read_checkpoint(path, storage::high_watermarks_name);
  directory.first_dirty_offsets = read_checkpoint(path, storage::first_dirty_offsets_name);
  BECK_ASSIGN(directory.entries, files.list(path));
  return directory;
}

/// As a broker does for a log whose row among the start offsets is lost.
void recall_start(Directory& directory, const Replica& replica) {
  Checkpoint& starts = directory.start_offsets;
  const bool is_known = starts.is_whole && directory.recovery_points.find(replica.name).is_set();
  if (is_known || starts.find(replica.name).is_set() || replica.is_metadata_log()) {
    return;
  }
  if (const Offset start = storage::read_start_offset(local_file_system(), replica.path);
      start > Offset(0)) {
    starts.offsets[replica.name] = start;
  }
}

/// Ids are random, so one that nearly matches is a damaged copy and not an earlier topic's.
bool is_other_topic(Uuid stored, Uuid expected) {
  constexpr int max_damaged_bits = 16;
  return stored.is_set() &&
         std::popcount(stored.high ^ expected.high) + std::popcount(stored.low ^ expected.low) >
             max_damaged_bits;
}

void identify(Replica& replica, const metadata::ClusterImage& image) {
  const metadata::Topic* topic = image.topics.find(replica.name.topic);
  if (topic == nullptr || replica.name.partition >= std::ssize(topic->partitions)) {
    return;
  }
  const auto id = storage::read_topic_id(local_file_system(), replica.path);
  if (!id || !is_other_topic(*id, topic->id)) {
    replica.topic = topic;
    replica.state = &topic->partitions[replica.name.partition];
  }
}

Status check_one_cluster(const std::vector<Directory>& directories) {
  const Directory* first = nullptr;
  for (const Directory& each : directories) {
    if (first != nullptr && each.identity &&
        each.identity->cluster_id != first->identity->cluster_id) {
      return failure("{} and {} belong to different clusters, as their meta.properties say",
                     first->path, each.path);
    }
    first = first == nullptr && each.identity ? &each : first;
  }
  return {};
}

} // namespace

Offset Checkpoint::find(const TopicPartition& name) const {
  const auto found = offsets.find(name);
  return found == offsets.end() ? Offset() : found->second;
}

bool Replica::is_metadata_log() const {
  return name.topic == protocol::metadata_topic;
}

Result<std::vector<std::string>> Survey::check_paths(const std::vector<std::string>& paths) {
  std::vector<std::string> checked;
  std::set<std::filesystem::path> seen;
  std::vector<std::string> listed;
  for (const std::string& path : paths) {
    const bool is_list = path.find(',') != std::string::npos && !local_file_system().exists(path);
    std::ranges::move(is_list ? split_list(path) : std::vector{path}, std::back_inserter(listed));
  }
  for (std::string& path : listed) {
    while (path.size() > 1 && path.ends_with('/')) {
      path.pop_back();
    }
    BECK_ASSIGN(const auto entries, local_file_system().list(path));
    if (std::ranges::none_of(entries, [](const DirectoryEntry& entry) {
          return entry.name == "meta.properties" ||
                 (entry.is_directory && storage::parse_partition_directory(entry.name));
        })) {
      const bool is_partition = storage::parse_partition_directory(file_name_of(path)).has_value();
      return failure("{} is not a data directory: it has no meta.properties{}", path,
                     is_partition ? "; name the directory above it" : "");
    }
    std::error_code ignored;
    if (seen.insert(std::filesystem::canonical(path, ignored)).second) {
      checked.push_back(std::move(path));
    }
  }
  return checked;
}

Result<Survey> Survey::take(const std::vector<std::string>& paths, bool is_locked) {
  Survey survey;
  BECK_ASSIGN(const auto checked, check_paths(paths));
  for (const std::string& path : checked) {
    BECK_ASSIGN(Directory directory, read_directory(path, is_locked));
    survey.directories.push_back(std::move(directory));
  }
  BECK_TRY(check_one_cluster(survey.directories));
  for (Directory& directory : survey.directories) {
    for (const DirectoryEntry& entry : directory.entries) {
      if (const auto name = storage::parse_partition_directory(entry.name);
          name && entry.is_directory) {
        survey.replicas.push_back({&directory, *name, directory.path + '/' + entry.name});
        recall_start(directory, survey.replicas.back());
      }
    }
  }
  std::ranges::stable_sort(survey.replicas, {}, &Replica::name);
  for (const Replica& replica : survey.replicas) {
    if (replica.is_metadata_log()) {
      StoredMetadata stored = StoredMetadata::read(replica.path);
      if (survey.metadata.path.empty() || stored.end_offset > survey.metadata.end_offset) {
        survey.metadata = std::move(stored);
      }
    }
  }
  for (Replica& replica : survey.replicas) {
    identify(replica, *survey.metadata.image);
  }
  return survey;
}

bool Survey::is_assigned(const Replica& replica) {
  return replica.state != nullptr &&
         std::ranges::count(replica.state->replicas, replica.directory->node_id()) > 0;
}

config::LogConfig Survey::config_of(const Replica& replica, const Properties& fixed) const {
  const metadata::ClusterImage& image = *metadata.image;
  return config::LogConfig::resolve(
      image.settings_of(replica.directory->node_id(), fixed),
      image.configs_of(protocol::resource_type::topic, replica.name.topic));
}

bool Survey::may_have_gaps(const Replica& replica) const {
  const Checkpoint& compacted = replica.directory->first_dirty_offsets;
  return !replica.is_metadata_log() &&
         (replica.topic == nullptr || !compacted.fault.empty() ||
          compacted.find(replica.name) > Offset(0) || config_of(replica).compacts);
}

} // namespace beck::inspect
