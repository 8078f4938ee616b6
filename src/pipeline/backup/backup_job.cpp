#include "pipeline/backup/backup_job.h"

#include "base/clock.h"
#include "base/readable.h"
#include "inspect/offline/offline_cluster.h"
#include "pipeline/backup/backup_directory.h"
#include "pipeline/backup/backup_groups.h"
#include "pipeline/backup/backup_metadata.h"
#include "pipeline/backup/backup_schemas.h"
#include "pipeline/backup/consistent_cut.h"
#include "protocol/topic_name.h"

#include <algorithm>

namespace beck::pipeline {
namespace {

/// A group that was deleted by mistake can be restored for this long, and one that ran once does
/// not stay for ever.
constexpr int64_t vanished_group_retention_ms = int64_t{30} * 24 * 60 * 60 * 1000;

client::ConsumerSettings with_isolation(client::ConsumerSettings settings, bool reads_committed) {
  settings.reads_committed = reads_committed;
  return settings;
}

/// "orders.until-20270102T034200123Z".
std::string superseded_name(std::string_view topic, int64_t time_ms) {
  std::string time = iso_time(time_ms);
  std::erase_if(time, [](char each) { return each == '-' || each == ':' || each == '.'; });
  const std::string ending = ".until-" + time;
  return std::string(topic.substr(0, protocol::max_topic_name_length - ending.size())) + ending;
}

class BackupJob {
public:
  BackupJob(client::Admin& admin, SourceCluster& source, ProgressDisplay* progress)
      : admin_(admin), source_(source), progress_(progress),
        committed_reader_(admin.cluster().loop(), with_isolation(source.settings, true)),
        uncommitted_reader_(admin.cluster().loop(), with_isolation(source.settings, false)) {}

  Result<BackupSummary> run(const TopicSelection& selection, const std::string& path);

private:
  Status open_directory(const std::string& path);
  Status survey_source();
  Status find_cuts();
  bool is_made_anew(const BackedUpTopic& saved, const client::TopicDescription& topic) const;
  void supersede(const std::string& name);
  void take_up_topics(SettingsByTopic settings);
  Status take_up_registry();
  Status open_logs();
  Status open_log(const TopicPartition& name, const BackedUpTopic& topic, BackedUpPartition& saved);
  Status fetch_records();
  Status close_logs();
  Status write_groups(Uuid topic_id);

  client::Admin& admin_;
  SourceCluster& source_;
  ProgressDisplay* const progress_;
  client::BatchReader committed_reader_;
  client::BatchReader uncommitted_reader_;
  std::unique_ptr<BackupDirectory> directory_;
  BackupFiles files_;
  BackupLogs logs_;
  /// The source's, of those that this run fetches.
  client::Topics topics_;
  client::Offsets starts_;
  Cuts cuts_;
  std::map<std::string, client::CommittedOffsets> groups_;
  ClusterPolicies policies_;
  std::optional<SchemaRecords> schemas_;
  Manifest next_;
  BackedUpOffsets offsets_;
  /// The names in the last backup of the topics that this run supersedes, by their new ones.
  std::map<std::string, std::string> last_names_;
  BackupSummary summary_;
};

Status BackupJob::open_directory(const std::string& path) {
  BECK_ASSIGN(const std::string cluster_id, cluster_id_of(admin_));
  BECK_ASSIGN(directory_, BackupDirectory::open(path));
  next_ = directory_->last();
  if (next_.cluster_id.empty()) {
    next_ = {.source_cluster_id = cluster_id, .cluster_id = Uuid::random().to_string()};
    return {};
  }
  if (next_.source_cluster_id != cluster_id) {
    return failure("{} is a backup of cluster {}, and this is cluster {}; name a new directory",
                   path, next_.source_cluster_id, cluster_id);
  }
  BECK_ASSIGN(offsets_, read_backed_up_offsets(directory_->path(), next_));
  client::ClientSettings files = source_.settings.client;
  BECK_ASSIGN(
      files.local_cluster,
      inspect::OfflineCluster::open({directory_->path()},
                                    inspect::OfflineCluster::MissingPartitionPolicy::no_records));
  BECK_ASSIGN(const auto last, client::Admin::connect(std::move(files)));
  return policies_.read_from(*last);
}

Status BackupJob::find_cuts() {
  // Each record's schema was registered before it was written, so _schemas is cut last.
  client::Topics others = topics_;
  client::Topics schemas;
  schemas.insert(others.extract(std::string(protocol::schemas_topic)));
  for (const client::Topics* topics : {&others, &schemas}) {
    BECK_ASSIGN(Cuts cuts, topics->empty()
                               ? Cuts()
                               : find_consistent_cut(admin_, uncommitted_reader_, *topics));
    cuts_.merge(cuts);
  }
  return {};
}

// The groups come before the ends of the logs, so that none is ahead of those.
Status BackupJob::survey_source() {
  const client::Partitions partitions = client::partitions_of(topics_);
  BECK_ASSIGN(groups_, client::fetch_offsets_of_all_groups(admin_, client::topics_of(partitions)));
  BECK_ASSIGN(starts_,
              client::list_all_offsets(admin_, partitions, protocol::offset_query::earliest));
  BECK_TRY(find_cuts());
  BECK_TRY(policies_.read_from(admin_));
  BECK_ASSIGN(SettingsByTopic settings, describe_settings(admin_, topics_));
  take_up_topics(std::move(settings));
  next_.taken_ms = wall_clock_ms();
  return take_up_registry();
}

// Without ids, which came with Kafka 2.8, only a topic that has shrunk is known to be another.
bool BackupJob::is_made_anew(const BackedUpTopic& saved,
                             const client::TopicDescription& topic) const {
  if ((saved.source_id.is_set() && topic.id.is_set() && saved.source_id != topic.id) ||
      topic.partitions.size() < saved.partitions.size() ||
      (topic.name == protocol::schemas_topic && !next_.schemas_digest.empty())) {
    return true;
  }
  for (int32_t index = 0; index < std::ssize(saved.partitions); ++index) {
    if (cuts_.at({topic.name, index}).high_watermark < saved.partitions[index].end) {
      return true;
    }
  }
  return false;
}

void BackupJob::supersede(const std::string& name) {
  const std::string new_name = superseded_name(name, next_.taken_ms);
  BackedUpTopic& topic = next_.topics[new_name] = std::move(next_.topics.extract(name).mapped());
  topic.is_superseded = true;
  last_names_[new_name] = name;
  if (name == protocol::schemas_topic) {
    next_.schemas_digest.clear();
  }
  summary_.remarks.push_back(
      fmt::format("topic '{}' was made anew, or has lost records; the backup "
                  "keeps what it had as topic '{}'",
                  name, new_name));
}

void BackupJob::take_up_topics(SettingsByTopic settings) {
  for (const auto& [name, topic] : topics_) {
    bool is_id_taken = false;
    if (const auto saved = next_.topics.find(name);
        saved != next_.topics.end() && is_made_anew(saved->second, topic)) {
      is_id_taken = saved->second.source_id == topic.id;
      supersede(name);
    }
    BackedUpTopic& saved = next_.topics[name];
    if (!saved.id.is_set()) {
      saved.id = topic.id.is_set() && !is_id_taken ? topic.id : Uuid::random();
    }
    saved.source_id = topic.id;
    saved.settings = std::move(settings[name]);
    // The last run may have gone on past a transaction that is still open, to complete another.
    for (int32_t index = 0; index < std::ssize(saved.partitions); ++index) {
      Offset& end = cuts_.at({name, index}).end;
      end = std::max(end, saved.partitions[index].end);
    }
    for (auto index = static_cast<int32_t>(saved.partitions.size());
         index < std::ssize(topic.partitions); ++index) {
      const Offset start = std::min(starts_.at({name, index}), cuts_.at({name, index}).stable);
      saved.partitions.push_back({start, start, {start}});
    }
  }
}

// A hosted registry keeps its schemas elsewhere than in this cluster.
Status BackupJob::take_up_registry() {
  const std::string name(protocol::schemas_topic);
  if (!source_.has_registry_url || topics_.contains(name)) {
    return {};
  }
  BECK_ASSIGN(SchemaRecords schemas, SchemaRecords::fetch(source_.registry));
  if (next_.topics.contains(name) && next_.schemas_digest.empty()) {
    supersede(name);
  }
  next_.topics.emplace(name, BackedUpTopic{.id = Uuid::random(),
                                           .settings = {.own = {{"cleanup.policy", "compact"}}},
                                           .partitions = {{Offset(0), Offset(0), {Offset(0)}}}});
  if (std::exchange(next_.schemas_digest, schemas.digest) != schemas.digest) {
    schemas_ = std::move(schemas);
  }
  return {};
}

Status BackupJob::open_log(const TopicPartition& name, const BackedUpTopic& topic,
                           BackedUpPartition& saved) {
  using LastSegment = BackupLog::LastSegment;
  BackupLog& log =
      logs_
          .try_emplace(name, files_, fmt::format("{}/{}", directory_->next_path(), name), topic.id,
                       saved.start)
          .first->second;
  // What was kept past an open transaction is fetched again, as far as the source still has it.
  const auto cut = cuts_.find(name);
  const Offset kept_end = cut == cuts_.end()
                              ? saved.end
                              : std::clamp(starts_.at(name), saved.settled.offset, saved.end);
  if (cut != cuts_.end() && starts_.at(name) > saved.end) {
    summary_.remarks.push_back(
        fmt::format("{} has deleted the offsets {} to {} before they were backed up", name,
                    saved.end, starts_.at(name) - 1));
  }
  if (kept_end == saved.start) {
    return {};
  }
  const bool grows = cut != cuts_.end() && cut->second.end > kept_end;
  const auto renamed = last_names_.find(name.topic);
  return log.carry_over(
      fmt::format("{}/{}-{}", directory_->path(),
                  renamed != last_names_.end() ? renamed->second : name.topic, name.partition),
      kept_end,
      kept_end < saved.end || !directory_->was_closed_cleanly() ? LastSegment::copied
      : grows                                                   ? LastSegment::copied_if_small
                                                                : LastSegment::linked);
}

Status BackupJob::open_logs() {
  for (auto& [name, topic] : next_.topics) {
    for (int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
      BECK_TRY(open_log({name, index}, topic, topic.partitions[index]));
    }
  }
  return {};
}

Status BackupJob::fetch_records() {
  client::ReadRanges stable_ranges;
  client::ReadRanges last_ranges;
  int64_t total = 0;
  for (const auto& [name, cut] : cuts_) {
    const client::Position settled = next_.topics.at(name.topic).partitions[name.partition].settled;
    const Offset from = std::max(logs_.at(name).end(), starts_.at(name));
    stable_ranges[name] = {from == settled.offset ? settled : client::Position{from}, cut.stable};
    last_ranges[name] = {{std::max(from, cut.stable)}, cut.end};
    total += std::max<int64_t>(cut.stable - from, 0);
  }
  if (progress_ != nullptr) {
    progress_->start("backed up", [this, total] {
      const auto left = static_cast<double>(committed_reader_.remaining());
      return ProgressDisplay::State{summary_.new_records, summary_.new_bytes,
                                    1 - left / static_cast<double>(std::max<int64_t>(total, 1))};
    });
  }
  const auto append = [this](const client::FetchedBatch& fetched) -> Result<bool> {
    BECK_ASSIGN(const int64_t count, logs_.at(*fetched.partition).append(fetched));
    summary_.new_records += count;
    summary_.new_bytes += fetched.batch.size();
    return true;
  };
  Status outcome = committed_reader_.read(stable_ranges, append);
  outcome =
      outcome
          ? uncommitted_reader_.read(last_ranges,
                                     [&](const client::FetchedBatch& fetched) {
                                       return cuts_.at(*fetched.partition).includes(fetched.batch)
                                                  ? append(fetched)
                                                  : true;
                                     })
          : outcome;
  if (progress_ != nullptr) {
    progress_->stop();
  }
  BECK_TRY(outcome);
  for (const auto& [name, cut] : cuts_) {
    client::Position& settled = next_.topics.at(name.topic).partitions[name.partition].settled;
    // With the epoch, the next run hears if the source has been cut back in the meantime.
    const client::ReadRange& range = stable_ranges.at(name);
    const client::Position reached =
        range.from.offset < range.end ? committed_reader_.position_of(name) : range.from;
    settled = reached.offset == cut.settled ? reached : client::Position{cut.settled};
  }
  return {};
}

Status BackupJob::close_logs() {
  for (Buffer& batch : schemas_ ? std::span(schemas_->batches) : std::span<Buffer>()) {
    BECK_TRY(logs_.at({std::string(protocol::schemas_topic), 0}).append(std::move(batch)));
  }
  for (auto& [name, log] : logs_) {
    const auto cut = cuts_.find(name);
    BECK_TRY(log.close_at(cut != cuts_.end() ? cut->second.end : log.end()));
    BackedUpPartition& saved = next_.topics.at(name.topic).partitions[name.partition];
    if (cut == cuts_.end() && saved.end != log.end()) {
      saved.settled = {log.end()};
    }
    saved.end = log.end();
  }
  return {};
}

Status BackupJob::write_groups(Uuid topic_id) {
  BackedUpOffsets offsets;
  std::map<std::string, std::string> new_names;
  for (const auto& [new_name, name] : last_names_) {
    new_names[name] = new_name;
  }
  for (auto& [key, saved] : offsets_) {
    TopicPartition name = key.second;
    name.topic = new_names.contains(name.topic) ? new_names.at(name.topic) : name.topic;
    if (!topics_.contains(name.topic) ||
        saved.seen_ms > next_.taken_ms - vanished_group_retention_ms) {
      offsets[{key.first, name}] = std::move(saved);
    }
  }
  for (const auto& [group, committed] : groups_) {
    for (const auto& [name, commit] : committed) {
      if (cuts_.contains(name)) {
        const BackupLog& log = logs_.at(name);
        offsets[{group, name}] = {
            std::max(std::min(commit.offset, cuts_.at(name).settled), log.start()), commit.metadata,
            next_.taken_ms};
      }
    }
  }
  std::set<std::string_view> groups;
  for (const auto& [key, saved] : offsets) {
    groups.insert(key.first);
  }
  summary_.groups = std::ssize(groups);
  const TopicPartition name{std::string(protocol::offsets_topic), 0};
  BackupLog& log =
      logs_
          .try_emplace(name, files_, fmt::format("{}/{}", directory_->next_path(), name), topic_id,
                       Offset(0))
          .first->second;
  BECK_TRY(write_backed_up_offsets(offsets, log));
  next_.offsets_end = log.end();
  return log.close_at(log.end());
}

Result<BackupSummary> BackupJob::run(const TopicSelection& selection, const std::string& path) {
  BECK_ASSIGN(topics_, selection.list(admin_, {std::string(protocol::schemas_topic)}));
  // A topic that was deleted must not keep the others from being backed up.
  TopicSelection required = selection;
  BECK_ASSIGN(const auto last, Manifest::read(path));
  std::erase_if(required.names,
                [&](const auto& name) { return last && last->topics.contains(name); });
  BECK_TRY(required.check_names(admin_, topics_));
  BECK_TRY(open_directory(path));
  for (const auto& [name, topic] : next_.topics) {
    if (!topic.is_superseded && !topics_.contains(name) && selection.includes(name)) {
      summary_.remarks.push_back(
          fmt::format("topic '{}' is gone from the cluster, and the backup keeps it", name));
    }
  }
  BECK_TRY(survey_source());
  BECK_TRY(open_logs());
  BECK_TRY(fetch_records());
  BECK_TRY(close_logs());
  const Uuid offsets_topic_id = Uuid::random();
  BECK_TRY(write_groups(offsets_topic_id));
  BECK_TRY(write_backup_metadata(directory_->next_path(), next_, policies_, logs_, offsets_topic_id,
                                 files_));
  BECK_TRY(directory_->publish());
  summary_.topics = std::ssize(next_.topics);
  summary_.acls = std::ssize(policies_.acls);
  summary_.quotas = std::ssize(policies_.quotas);
  return summary_;
}

} // namespace

Result<BackupSummary> run_backup_job(client::Admin& admin, SourceCluster& source,
                                     const TopicSelection& selection, const std::string& directory,
                                     ProgressDisplay* progress) {
  return BackupJob(admin, source, progress).run(selection, directory);
}

} // namespace beck::pipeline
