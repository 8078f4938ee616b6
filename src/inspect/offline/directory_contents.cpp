#include "base/logging.h"
#include "base/siphash.h"
#include "inspect/backup_manifest.h"
#include "inspect/offline/answers.h"
#include "metadata/image_builder.h"
#include "protocol/topic_name.h"
#include "storage/partition_metadata.h"

#include <algorithm>

namespace beck::inspect {
namespace {

/// The same at each reading, since a copy knows its source by it.
Uuid topic_id_of(const Replica& replica) {
  const auto stored = storage::read_topic_id(local_file_system(), replica.path);
  const Hash128 hash = siphash({}, real_path(replica.directory->path) + '/' + replica.name.topic);
  return stored && stored->is_set() ? *stored : Uuid{hash[0], hash[1]};
}

/// A backup's metadata has settings that keep its records from expiring.
std::vector<protocol::ConfigRecord> original_settings(const metadata::ClusterImage& image,
                                                      const BackupManifest& manifest) {
  std::vector<protocol::ConfigRecord> records;
  for (const auto& [name, topic] : manifest.topics) {
    for (const auto& [setting, value] : image.configs_of(protocol::resource_type::topic, name)) {
      records.push_back({protocol::resource_type::topic, name, setting, std::nullopt});
    }
    for (const auto& [setting, value] : topic.settings.own) {
      records.push_back({protocol::resource_type::topic, name, setting, value});
    }
  }
  return records;
}

} // namespace

DirectoryContents::DirectoryContents(Survey taken, OfflineCluster::MissingPartitionPolicy treatment)
    : survey(std::move(taken)), absence(treatment) {
  if (survey.metadata.path.empty()) {
    log_warning("no directory has the metadata log, so topics are known only by their directories; "
                "add the broker's metadata.log.dir with another --data-dir");
  } else if (!survey.metadata.fault.empty()) {
    omissions.insert(survey.metadata.fault +
                     ", so later changes to topics and settings are not shown");
  }
  metadata::ImageBuilder builder(*survey.metadata.image);
  // A record that the builder refuses only leaves a directory out.
  const auto add = [&](const metadata::Record& record) {
    static_cast<void>(builder.apply(Offset(0), record));
  };
  const auto node_of = [](const Directory& directory) {
    return std::max(directory.node_id(), NodeId(0));
  };
  if (survey.metadata.image->brokers.empty()) {
    add(protocol::RegisterBrokerRecord{.broker_id = node_of(survey.directories.front())});
  }
  for (const Replica& replica : survey.replicas) {
    const std::string& name = replica.name.topic;
    if (replica.topic != nullptr || !is_readable(replica)) {
      continue;
    }
    if (builder.current().topics.find(name) == nullptr) {
      add(protocol::TopicRecord{name, topic_id_of(replica)});
    }
    const NodeId node = node_of(*replica.directory);
    if (const metadata::Topic* topic = builder.current().topics.find(name)) {
      add(protocol::PartitionRecord{replica.name.partition, topic->id, {node}, {node}});
    }
  }
  const auto manifest = BackupManifest::read(survey.directories.front().path);
  if (!manifest) {
    omissions.insert(manifest.error().message);
  } else if (*manifest) {
    std::ranges::for_each(original_settings(*survey.metadata.image, **manifest), add);
  }
  image = builder.publish();
}

bool DirectoryContents::is_readable(const Replica& replica) const {
  return replica.topic != nullptr || (!survey.has_whole_metadata() && !replica.is_metadata_log());
}

std::span<const metadata::PartitionState>
DirectoryContents::partitions_of(std::string_view topic) const {
  const metadata::Topic* found = image->topics.find(topic);
  return found != nullptr ? std::span(found->partitions)
                          : std::span<const metadata::PartitionState>();
}

NodeId DirectoryContents::server_of(const metadata::PartitionState& state) const {
  for (const NodeId node :
       {state.leader, state.replicas.empty() ? NodeId() : state.replicas.front()}) {
    if (image->brokers.contains(node)) {
      return node;
    }
  }
  return image->brokers.begin()->first;
}

Result<StoredLog*> DirectoryContents::log_of(const TopicPartition& name) {
  if (const auto known = logs_.find(name); known != logs_.end()) {
    return &known->second;
  }
  const auto progress = [](const StoredLog& log) {
    return std::tuple(log.last_epoch(), log.end_offset(), log.high_watermark());
  };
  std::optional<StoredLog> best;
  bool has_failed = false;
  for (const Replica& replica :
       std::ranges::equal_range(survey.replicas, name, {}, &Replica::name)) {
    if (!is_readable(replica)) {
      continue;
    }
    auto log = StoredLog::open(survey, replica);
    if (!log) {
      omissions.insert(log.error().within(to_string(name)).message);
      has_failed = true;
    } else if (!log->segments().empty() && (!best || progress(*log) > progress(*best))) {
      best = *std::move(log);
    }
  }
  if (best) {
    return &logs_.emplace(name, *std::move(best)).first->second;
  }
  if (has_failed) {
    return static_cast<StoredLog*>(nullptr);
  }
  const metadata::Topic* topic = image->topics.find(name.topic);
  const bool is_known = topic != nullptr && name.partition >= 0 &&
                        name.partition < std::ssize(topic->partitions) &&
                        !topic->partitions[name.partition].replicas.empty();
  omissions.insert(fmt::format(
      "{} is in none of the directories{}", name,
      is_known ? fmt::format("; the metadata has it on broker {}",
                             fmt::join(topic->partitions[name.partition].replicas, ", "))
               : ""));
  return static_cast<StoredLog*>(nullptr);
}

void DirectoryContents::check_is_committed(const StoredLog& log, Offset end) {
  const TopicPartition& name = log.replica().name;
  if (end > log.high_watermark() && warned_.insert(name).second) {
    log_warning("offsets {} to {} of {} are past its last known high watermark, and may never have "
                "been committed",
                log.high_watermark(), log.end_offset() - 1, name);
  }
}

} // namespace beck::inspect
