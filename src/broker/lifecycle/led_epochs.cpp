#include "broker/lifecycle/led_epochs.h"

#include "base/logging.h"
#include "base/text.h"
#include "base/warning_limiter.h"
#include "replica/partition.h"
#include "storage/file_names.h"

namespace beck::broker {
namespace {

/// A checkpoint with the rows "TOPIC_ID PARTITION EPOCH START_OFFSET".
std::string path_in(const storage::DataDirectory& directory) {
  return fmt::format("{}/{}", directory.path(), storage::led_epochs_name);
}

} // namespace

LedEpochs::LedEpochs(NodeId self, const storage::DataDirectories& directories) : self_(self) {
  for (const auto& directory : directories.for_partitions()) {
    starts_[directory.get()] = read(*directory);
  }
}

/// Without the file, or a row of it, the epochs of the batches are all there is to go by.
LedEpochs::Starts LedEpochs::read(const storage::DataDirectory& directory) {
  const auto file = directory.file_system().read_file(path_in(directory));
  const auto rows = storage::parse_checkpoint(file ? std::string_view(*file) : "", 4);
  Starts starts;
  if (!rows) {
    log_warning("ignoring {}: {}", path_in(directory), rows.error().message);
    return starts;
  }
  for (const auto& row : *rows) {
    const auto topic = Uuid::parse(row[0]);
    const auto index = parse_number<int32_t>(row[1]);
    const auto epoch = parse_number<int32_t>(row[2]);
    const auto offset = parse_number<int64_t>(row[3]);
    if (topic && index && epoch && offset) {
      starts[{*topic, *index}] = {LeaderEpoch(*epoch), Offset(*offset)};
    }
  }
  return starts;
}

void LedEpochs::note(const replica::ClusterView& earlier, const metadata::ClusterImage& image) {
  std::set<const storage::DataDirectory*> changed;
  image.topics.for_each_change(earlier.image->topics, [&](const std::string&,
                                                          const metadata::Topic* before,
                                                          const metadata::Topic* topic) {
    for (int32_t index = 0; topic != nullptr && index < std::ssize(topic->partitions); ++index) {
      const metadata::PartitionState& state = topic->partitions[index];
      if (state.leader != self_ || state.replicas.size() == 1) {
        continue;
      }
      const auto hosted = earlier.find(topic->id, index);
      if (!hosted || before->partitions[index].leader_epoch == state.leader_epoch) {
        continue;
      }
      const auto progress = hosted->partition->progress();
      if (progress && progress->end_offset > Offset(0)) {
        const storage::DataDirectory* directory = hosted->partition->directory();
        const std::lock_guard lock(mutex_);
        starts_[directory][{topic->id, index}] = {state.leader_epoch, progress->end_offset};
        changed.insert(directory);
      }
    }
  });
  for (const storage::DataDirectory* directory : changed) {
    write(*directory, image);
  }
}

void LedEpochs::write(const storage::DataDirectory& directory,
                      const metadata::ClusterImage& image) {
  std::unique_lock lock(mutex_);
  Starts& starts = starts_[&directory];
  std::erase_if(starts, [&](const auto& row) {
    const metadata::Topic* topic = image.find_topic(row.first.first);
    const auto* state = topic != nullptr ? topic->find_partition(row.first.second) : nullptr;
    return state == nullptr || !metadata::has(state->replicas, self_);
  });
  std::vector<std::string> rows;
  for (const auto& [key, start] : starts) {
    rows.push_back(
        fmt::format("{} {} {} {}", key.first.to_string(), key.second, start.epoch, start.offset));
  }
  lock.unlock();
  const Status written = directory.file_system().replace_file(
      path_in(directory), storage::format_checkpoint(rows), Durability::synced);
  // A leader on a full disk goes on leading.
  static WarningLimiter limiter;
  if (!written && limiter.allows()) {
    log_warning("{}", written.error().message);
  }
}

LeaderEpoch LedEpochs::of(const replica::Partition& partition, Offset end) const {
  const std::lock_guard lock(mutex_);
  LeaderEpoch latest;
  // The log may have moved between directories since.
  for (const auto& [directory, starts] : starts_) {
    const auto found = starts.find({partition.topic_id(), partition.name().partition});
    if (found != starts.end() && found->second.offset <= end) {
      latest = std::max(latest, found->second.epoch);
    }
  }
  return latest;
}

} // namespace beck::broker
