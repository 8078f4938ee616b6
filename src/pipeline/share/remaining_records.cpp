#include "pipeline/share/remaining_records.h"

namespace beck::pipeline {

int64_t RemainingRecords::Partition::without_held(int64_t unfinished) const {
  return std::max<int64_t>(unfinished - std::distance(held.lower_bound(range.start), held.end()),
                           0);
}

RemainingRecords::RemainingRecords(const client::LogRanges& ranges) {
  for (const auto& [name, range] : ranges) {
    partitions_[name] = {.range = range, .count = range.size().value_or(0)};
  }
}

int64_t RemainingRecords::count() const {
  int64_t total = 0;
  for (const auto& [name, partition] : partitions_) {
    total += partition.count;
  }
  return total;
}

bool RemainingRecords::has_any_in(const TopicPartition& name) const {
  const auto found = partitions_.find(name);
  return found != partitions_.end() && found->second.count > 0;
}

bool RemainingRecords::holds_any() const {
  return std::ranges::any_of(partitions_,
                             [](const auto& entry) { return !entry.second.held.empty(); });
}

void RemainingRecords::on_taken(const TopicPartition& name, const client::RecordLock& lock) {
  const auto found = partitions_.find(name);
  if (found == partitions_.end() || lock.offset >= found->second.range.end) {
    return;
  }
  Partition& partition = found->second;
  names_.try_emplace(lock.partition, name);
  // After its lock has run out, a record may come again while it is still held.
  if (partition.held.insert(lock.offset).second && partition.count > 0) {
    --partition.count;
  }
}

void RemainingRecords::on_let_go(const client::RecordLock& lock, bool may_come_again) {
  const auto name = names_.find(lock.partition);
  if (name == names_.end()) {
    return;
  }
  Partition& partition = partitions_.at(name->second);
  partition.held.erase(lock.offset);
  partition.count += may_come_again && lock.offset < partition.range.end ? 1 : 0;
}

void RemainingRecords::on_acknowledgements_lost() {
  for (auto& [name, partition] : partitions_) {
    partition.count = partition.without_held(partition.range.size().value_or(0));
  }
}

void RemainingRecords::on_group_offsets(const client::ShareOffsets& offsets) {
  for (const auto& [name, offset] : offsets) {
    const auto found = partitions_.find(name);
    if (found == partitions_.end()) {
      continue;
    }
    Partition& partition = found->second;
    partition.range.start = std::max(partition.range.start, offset.start);
    // Kafka stores the start offset late, while the lag also counts records beyond the end.
    const int64_t unfinished =
        std::min(partition.range.size().value_or(0), offset.lag.value_or(INT64_MAX));
    partition.count = std::min(partition.count, partition.without_held(unfinished));
  }
}

} // namespace beck::pipeline
