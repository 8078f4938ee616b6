#include "pipeline/search/record_sorter.h"

#include "base/spill_file.h"

#include <algorithm>

namespace beck::pipeline {
namespace {

constexpr size_t spill_block_bytes = 64 * kibibyte;
constexpr size_t most_merged_runs = 128;

} // namespace

bool RecordSorter::is_before(PackedRecord left, PackedRecord right) const {
  const TopicPartition& one = left.partition();
  const TopicPartition& other = right.partition();
  if (order_ == Order::by_timestamp) {
    return std::forward_as_tuple(left.timestamp(), one, left.offset()) <
           std::forward_as_tuple(right.timestamp(), other, right.offset());
  }
  if (&one != &other && one.topic != other.topic) {
    return one.topic < other.topic;
  }
  return std::tuple(left.key(), one.partition, right.offset()) <
         std::tuple(right.key(), other.partition, left.offset());
}

bool RecordSorter::supersedes(PackedRecord earlier, PackedRecord later) const {
  return order_ == Order::latest_by_key && &earlier.partition() == &later.partition() &&
         earlier.key() == later.key();
}

Status RecordSorter::add(const client::ConsumedRecord& record, const TopicPartition* partition) {
  BECK_TRY(records_.size() >= memory_bytes_ ? spill() : Status());
  starts_.push_back(static_cast<uint32_t>(records_.size()));
  PackedRecord::append(records_, record, partition);
  return {};
}

void RecordSorter::sort_in_memory() {
  const auto at = [this](uint32_t start) { return PackedRecord(records_.data() + start); };
  std::ranges::sort(starts_, [this](auto left, auto right) { return is_before(left, right); }, at);
  starts_.erase(
      std::unique(starts_.begin(), starts_.end(),
                  [&](uint32_t kept, uint32_t later) { return supersedes(at(kept), at(later)); }),
      starts_.end());
}

Status RecordSorter::write_block(Buffer& block) {
  if (const Status written = file_->write_at(file_bytes_, block.view()); !written) {
    return written.error().within("cannot keep the records that do not fit in memory in $TMPDIR");
  }
  file_bytes_ += static_cast<int64_t>(block.size());
  block.clear();
  return {};
}

Status RecordSorter::write(ByteView record, Buffer& block) {
  block.append(record);
  return block.size() >= spill_block_bytes ? write_block(block) : Status();
}

Status RecordSorter::spill() {
  if (!file_) {
    BECK_ASSIGN(file_, open_spill_file());
  }
  sort_in_memory();
  const int64_t position = file_bytes_;
  Buffer block;
  for (const uint32_t start : starts_) {
    BECK_TRY(write(PackedRecord(records_.data() + start).bytes(), block));
  }
  BECK_TRY(write_block(block));
  runs_.push_back({position, file_bytes_});
  records_.clear();
  starts_.clear();
  return {};
}

Result<bool> RecordSorter::load_head(Run& run) {
  for (;;) {
    const size_t there = run.read.size() - run.front;
    const size_t needed =
        there < PackedRecord::size_bytes ? PackedRecord::size_bytes : run.head().size();
    if (there >= needed || run.position == run.end) {
      return there >= needed;
    }
    run.read.erase_front(std::exchange(run.front, 0));
    const int64_t count = std::min(
        static_cast<int64_t>(std::max(needed - there, spill_block_bytes)), run.end - run.position);
    BECK_TRY((FileRange{file_, run.position, count}.read_into(run.read.spare(count).first(count))));
    run.read.commit(count);
    run.position += count;
  }
}

Status RecordSorter::begin_merge(size_t run_count) {
  for (; run_count > 0; --run_count, runs_.pop_front()) {
    BECK_ASSIGN(const bool has_record, load_head(runs_.front()));
    if (has_record) {
      merging_.push_back(std::move(runs_.front()));
    }
  }
  std::ranges::make_heap(
      merging_, [this](auto left, auto right) { return is_before(right, left); }, &Run::head);
  last_.clear();
  return {};
}

Result<std::optional<PackedRecord>> RecordSorter::next_of_merge() {
  const auto is_after = [this](auto left, auto right) { return is_before(right, left); };
  while (!merging_.empty()) {
    std::ranges::pop_heap(merging_, is_after, &Run::head);
    Run& run = merging_.back();
    const bool is_kept = last_.empty() || !supersedes(PackedRecord(last_.data()), run.head());
    if (is_kept) {
      last_.clear();
      last_.append(run.head().bytes());
    }
    run.front += run.head().size();
    BECK_ASSIGN(const bool has_more, load_head(run));
    if (has_more) {
      std::ranges::push_heap(merging_, is_after, &Run::head);
    } else {
      merging_.pop_back();
    }
    if (is_kept) {
      return PackedRecord(last_.data());
    }
  }
  return std::nullopt;
}

Status RecordSorter::merge_into_one(size_t run_count) {
  BECK_TRY(begin_merge(run_count));
  const int64_t position = file_bytes_;
  for (Buffer block;;) {
    BECK_ASSIGN(const auto record, next_of_merge());
    BECK_TRY(record ? write(record->bytes(), block) : write_block(block));
    if (!record) {
      runs_.push_back({position, file_bytes_});
      return {};
    }
  }
}

Result<std::optional<PackedRecord>> RecordSorter::next() {
  const bool is_first = !std::exchange(is_reading_, true);
  if (!file_) {
    if (is_first) {
      sort_in_memory();
    }
    return next_start_ < starts_.size()
               ? std::optional(PackedRecord(records_.data() + starts_[next_start_++]))
               : std::nullopt;
  }
  if (is_first) {
    BECK_TRY(spill());
    records_ = {};
    while (runs_.size() > most_merged_runs) {
      BECK_TRY(merge_into_one(most_merged_runs));
    }
    BECK_TRY(begin_merge(runs_.size()));
  }
  return next_of_merge();
}

} // namespace beck::pipeline
