#pragma once

#include "base/clock.h"
#include "pipeline/copy/offset_map.h"
#include "pipeline/copy/progress_topic.h"
#include "pipeline/copy/source_topics.h"

namespace beck::pipeline {

/// Offsets of a backup among which the records of a transaction that was open are missing.
using UnsettledRange = std::pair<Offset, Offset>;

/// How far one source partition has been copied.
struct CopyPosition {
  /// All before it is dealt with. Unset if the partition's copy has not begun.
  client::Position next;
  /// Where the copy began.
  Offset first;
  /// The destination's offset after the last record that was copied, or else its end at the start.
  Offset written;
  /// The latest timestamp of the records before `next`, and the time at which that was reached.
  int64_t latest_ms = no_timestamp;
  int64_t copied_ms = 0;
  /// Unset unless the source was a backup that had one.
  UnsettledRange unsettled;
  /// Records are passed over until one is as late as this, if it is not 0.
  int64_t since_ms = 0;
  /// The --since that chose the start, as it was typed.
  std::string since_text;
  /// CopyOptions::search_text.
  std::string search_text;

  static Result<CopyPosition> parse(std::string_view json);
  std::string to_json() const;
};

struct PartitionCopy {
  CopyPosition position;
  /// `position.next`, as the progress topic has it. Unset if the position must be stored.
  Offset stored_next;
  /// The source's log start offset, and where the copy is to end.
  Offset start;
  Offset end = client::ReadRange::no_end;
  OffsetMap offsets;
};

/// One topic on its way into another.
struct TopicCopy {
  client::TopicDescription source;
  client::TopicSettings settings;
  /// Empty if each record names its own.
  std::string destination;
  /// How long the destination keeps a record.
  int64_t retention_ms = INT64_MAX;
  /// A position that has not moved is stored again after this long, for the sake of `copied_ms`.
  int64_t restamp_ms = INT64_MAX;
  /// What its keys in the progress topic start with. Empty while the destination does not exist.
  std::string key;
  std::vector<PartitionCopy> partitions;
  /// Whether the progress topic had anything on it.
  bool is_resumed = false;

  TopicPartition source_partition(size_t index) const {
    return {source.name, static_cast<int32_t>(index)};
  }
  TopicPartition destination_partition(size_t index) const {
    return {destination, static_cast<int32_t>(index)};
  }

  /// Replaces `partitions` with one for each of the source's, as the progress topic has them.
  Status load(const ProgressTopic& progress, bool keeps_offsets);
  /// Writes what has changed into the writer's transaction. All records must be acknowledged.
  Status store(DestinationWriter& writer);
  /// The same for the parts of the offset maps that no group can need any more.
  Status drop_expired_offsets(DestinationWriter& writer);

  /// Whether a key of the progress topic is that of a part of an offset map.
  static bool is_offsets_key(std::string_view key);
};

/// By the source's name.
using TopicCopies = std::map<std::string, TopicCopy, std::less<>>;

} // namespace beck::pipeline
