#include "pipeline/search/packed_record.h"
#include "pipeline/search/record_order.h"

#include <queue>

namespace beck::pipeline {
namespace {

/// The partitions share this much memory. One that has half of its share is not fetched, and what
/// comes beyond the whole is fetched again later.
constexpr size_t merge_memory_bytes = 18 * mebibyte;

class TimestampMerge final : public RecordOrder {
public:
  explicit TimestampMerge(client::Consumer& consumer) : consumer_(consumer) {}

  Result<const client::ConsumedRecord*> peek() override;
  void pop() override;
  bool is_at_end() const override { return heads_.empty() && consumer_.is_at_end(); }
  int64_t taken() const override { return taken_; }

private:
  /// One partition's records that wait for their turn.
  struct Lane {
    const TopicPartition* name = nullptr;
    Buffer records;
    size_t front = 0;
    bool is_paused = false;

    size_t size() const { return records.size() - front; }
    PackedRecord head() const { return PackedRecord(records.view().data() + front); }
  };
  struct Head {
    int64_t timestamp = 0;
    Lane* lane = nullptr;

    bool operator>(const Head& other) const {
      return std::tie(timestamp, *lane->name) > std::tie(other.timestamp, *other.lane->name);
    }
  };

  size_t share() const { return merge_memory_bytes / lanes_.size(); }
  void add_new_lanes();
  void take(const client::ConsumedRecord& record);
  bool has_nothing_to_come(const Lane& lane) const;

  client::Consumer& consumer_;
  std::map<TopicPartition, Lane> lanes_;
  Lane* last_lane_ = nullptr;
  /// Of the lanes that are not empty.
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads_;
  /// The empty lanes whose next record may be the earliest.
  std::set<const Lane*> awaited_;
  client::ConsumedRecord record_;
  int64_t taken_ = 0;
};

void TimestampMerge::add_new_lanes() {
  for (const auto& [name, partition] : consumer_.partitions()) {
    if (const auto [entry, is_new] = lanes_.try_emplace(name); is_new) {
      entry->second.name = &entry->first;
      awaited_.insert(&entry->second);
    }
  }
  consumer_.limit_partitions_to(static_cast<int32_t>(share() / 3));
}

void TimestampMerge::take(const client::ConsumedRecord& record) {
  if (lanes_.size() < consumer_.partitions().size()) {
    add_new_lanes();
  }
  if (last_lane_ == nullptr || *last_lane_->name != *record.partition) {
    last_lane_ = &lanes_.at(*record.partition);
  }
  Lane& lane = *last_lane_;
  if (lane.size() >= share()) {
    lane.is_paused = true;
    consumer_.put_back(consumer_.partitions().at(*lane.name), record.offset, 0);
    client::Consumer::pause(consumer_.partitions().at(*lane.name));
    return;
  }
  if (lane.size() == 0) {
    heads_.push({record.timestamp, &lane});
    awaited_.erase(&lane);
  }
  // Before the buffer would grow, the records that have left make room.
  if (lane.front > lane.records.size() / 4) {
    lane.records.erase_front(std::exchange(lane.front, 0));
  }
  PackedRecord::append(lane.records, record, lane.name);
  consumer_.pop();
  ++taken_;
  if (lane.size() >= share() / 2 && !std::exchange(lane.is_paused, true)) {
    client::Consumer::pause(consumer_.partitions().at(*lane.name));
  }
}

bool TimestampMerge::has_nothing_to_come(const Lane& lane) const {
  const client::AssignedPartition& partition = *consumer_.partitions().at(*lane.name);
  return partition.is_at_end() ||
         (!partition.has_end() && !partition.wants_end && partition.readable_end.is_set() &&
          partition.taken.offset >= partition.readable_end);
}

Result<const client::ConsumedRecord*> TimestampMerge::peek() {
  while (heads_.empty() || !awaited_.empty()) {
    if (const client::ConsumedRecord* record = consumer_.peek()) {
      take(*record);
      continue;
    }
    std::erase_if(awaited_, [this](const Lane* lane) { return has_nothing_to_come(*lane); });
    if (heads_.empty() || !awaited_.empty()) {
      return nullptr;
    }
  }
  record_ = heads_.top().lane->head().unpack();
  return &record_;
}

void TimestampMerge::pop() {
  Lane& lane = *heads_.top().lane;
  heads_.pop();
  lane.front += lane.head().size();
  if (lane.size() > 0) {
    heads_.push({lane.head().timestamp(), &lane});
  } else {
    lane.records = {};
    lane.front = 0;
    awaited_.insert(&lane);
  }
  if (lane.is_paused && lane.size() <= share() / 4) {
    lane.is_paused = false;
    consumer_.resume(*lane.name);
  }
}

} // namespace

std::unique_ptr<RecordOrder> merge_by_timestamp(client::Consumer& consumer) {
  return std::make_unique<TimestampMerge>(consumer);
}

} // namespace beck::pipeline
