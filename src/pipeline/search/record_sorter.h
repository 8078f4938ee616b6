#pragma once

#include "base/file_system.h"
#include "pipeline/search/packed_record.h"

namespace beck::pipeline {

/// Sorts any number of records in a fixed amount of memory, through a temporary file.
class RecordSorter {
public:
  enum class Order : uint8_t {
    /// By topic, key and partition. Of a key's records in one partition only the last is kept.
    latest_by_key,
    by_timestamp,
  };

  explicit RecordSorter(Order order, size_t memory_bytes = 12 * mebibyte)
      : order_(order), memory_bytes_(memory_bytes) {}

  /// `partition` is as for PackedRecord, and is the same object for the same partition.
  Status add(const client::ConsumedRecord& record, const TopicPartition* partition);
  /// After the last add(). The record lasts until the next call.
  Result<std::optional<PackedRecord>> next();

private:
  /// A sorted stretch of the file, and the part of it that has been read.
  struct Run {
    int64_t position = 0;
    int64_t end = 0;
    Buffer read;
    size_t front = 0;

    PackedRecord head() const { return PackedRecord(read.view().data() + front); }
  };

  /// A key's last record comes first, so that it is the one to stay.
  bool is_before(PackedRecord left, PackedRecord right) const;
  bool supersedes(PackedRecord earlier, PackedRecord later) const;
  void sort_in_memory();
  Status write(ByteView record, Buffer& block);
  Status write_block(Buffer& block);
  Status spill();
  /// False at the run's end.
  Result<bool> load_head(Run& run);
  Status begin_merge(size_t run_count);
  Result<std::optional<PackedRecord>> next_of_merge();
  Status merge_into_one(size_t run_count);

  const Order order_;
  const size_t memory_bytes_;
  Buffer records_;
  /// Where each of those starts.
  std::vector<uint32_t> starts_;
  size_t next_start_ = 0;
  bool is_reading_ = false;

  std::shared_ptr<File> file_;
  int64_t file_bytes_ = 0;
  std::deque<Run> runs_;
  /// A heap of the runs that are being merged.
  std::vector<Run> merging_;
  Buffer last_;
};

} // namespace beck::pipeline
