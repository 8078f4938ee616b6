#include "inspect/check/partition_check.h"
#include "inspect/file_name.h"

#include <algorithm>

// Records that are missing from the end of a segment show only against something else: the next
// segment, the segment's indexes, a snapshot or a checkpoint.

namespace beck::inspect {
namespace {

DamagedRange* damage_at_end(SegmentCheck& segment) {
  DamagedRange* last = segment.flaws.empty() ? nullptr : &segment.flaws.back();
  return last != nullptr && last->is_hole() && last->offsets->is_open() ? last : nullptr;
}

/// Notes that the segment's offsets up to `end` are gone.
void lose_until(SegmentCheck& segment, Offset end) {
  end = std::min(end, segment.file.base_offset + INT32_MAX);
  std::optional<OffsetRange> lost;
  if (end > segment.next_offset) {
    lost = {segment.next_offset, end - 1};
  }
  if (DamagedRange* damage = damage_at_end(segment)) {
    damage->offsets = lost;
  } else if (lost || segment.file.is_missing) {
    segment.flaws.push_back(
        {.position = segment.size,
         .problem = segment.file.is_missing ? "it is missing" : "records are missing after its end",
         .offsets = lost,
         .timestamp = segment.max_timestamp});
  }
}

/// A broker that is killed while it deletes a segment leaves the indexes.
void drop_leftovers(PartitionCheck& check) {
  const Directory& directory = *check.replica.directory;
  auto& segments = check.segments;
  for (size_t i = 0; i < segments.size();) {
    const SegmentCheck& segment = segments[i];
    const bool is_deleted =
        !segment.rules.is_last &&
        (segment.rules.end <= directory.start_offsets.find(check.replica.name) ||
         (i == 0 && !directory.was_closed_cleanly));
    if (!segment.status || (segment.file.is_missing && (is_deleted || directory.is_in_use))) {
      check.discard_segment(i);
    } else {
      ++i;
    }
  }
}

void blame(PartitionCheck& check, const Checkpoint& checkpoint) {
  const TopicPartition& name = check.replica.name;
  const auto text = local_file_system().read_file(checkpoint.path);
  const size_t row = text ? text->find(fmt::format("\n{} {} ", name.topic, name.partition)) + 1 : 0;
  check.wrong_checkpoints.push_back(&checkpoint);
  check.findings.push_back({checkpoint.path, static_cast<int64_t>(row),
                            OffsetRange{check.end_offset, checkpoint.find(name) - 1},
                            fmt::format("it has {} at offset {}, and that log ends at {}", name,
                                        checkpoint.find(name), check.end_offset),
                            "correct the row"});
  if (&checkpoint == &check.replica.directory->start_offsets) {
    check.consequences.emplace_back(
        "records that delete-records had deleted, and that are still on disk, reappear");
  }
}

void find_end(PartitionCheck& check) {
  const Directory& directory = *check.replica.directory;
  const TopicPartition& name = check.replica.name;
  SegmentCheck& last = check.segments.back();
  const Offset reached = last.next_offset;
  // A snapshot's offset is in its name, where no damage reaches it.
  Offset end = check.files.producer_snapshots.empty()
                   ? reached
                   : std::max(reached, check.files.producer_snapshots.back());
  for (const std::string& path : check.files.metadata_snapshots) {
    end = std::max(end, FileName::parse(path)->offset);
  }
  int claims = 0;
  Offset claimed;
  for (const Checkpoint* checkpoint : {&directory.recovery_points, &directory.high_watermarks}) {
    claims += checkpoint->find(name) > reached ? 1 : 0;
    claimed = std::max(claimed, checkpoint->find(name));
  }
  // A clean stop writes both, so one alone that knows of more records is itself the damage.
  DamagedRange* damage = damage_at_end(last);
  const bool shows_loss =
      end > reached || damage != nullptr || last.indexed_end > reached || last.file.is_missing;
  if (claims == 2 || shows_loss || !directory.was_closed_cleanly) {
    end = std::max({end, claimed, last.indexed_end});
  }
  if (end == reached && damage != nullptr && damage->is_torn && directory.is_in_use) {
    last.flaws.pop_back();
  } else if (end > reached || damage == nullptr ||
             (claimed == reached && directory.was_closed_cleanly)) {
    lose_until(last, end);
  }
  check.end_offset = std::min(end, last.file.base_offset + INT32_MAX);
}

} // namespace

void find_losses(PartitionCheck& check) {
  drop_leftovers(check);
  for (SegmentCheck& segment : check.segments) {
    if (segment.rules.is_last) {
      find_end(check);
    } else if (!segment.rules.may_have_gaps || segment.file.is_missing ||
               damage_at_end(segment) != nullptr ||
               (segment.indexed_end > segment.next_offset &&
                segment.indexed_end <= segment.rules.end)) {
      lose_until(segment, segment.rules.end);
    }
  }
  const Directory& directory = *check.replica.directory;
  if (directory.was_closed_cleanly && !check.segments.empty()) {
    for (const Checkpoint* checkpoint : directory.checkpoints()) {
      if (checkpoint->find(check.replica.name) > check.end_offset) {
        blame(check, *checkpoint);
      }
    }
  }
}

} // namespace beck::inspect
