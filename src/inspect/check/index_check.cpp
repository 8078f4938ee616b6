#include "inspect/check/index_check.h"

#include "storage/file_names.h"

namespace beck::inspect {
namespace {

using namespace storage;

std::string describe(const OffsetIndexEntry& entry) {
  return fmt::format("it has offset {} at byte {} of the log, where no such batch is", entry.offset,
                     entry.position);
}

std::string describe(const TimeIndexEntry& entry) {
  return fmt::format(
      "it has the timestamp {} as the greatest up to offset {}, and the log does not",
      entry.timestamp, entry.offset);
}

Finding finding_in(const std::string& path, int64_t position, std::string problem,
                   const SegmentCheck& segment) {
  Finding finding{path, position, std::nullopt, std::move(problem),
                  "rebuild the index from the log"};
  if (segment.batch_count > 0) {
    finding.offsets = {segment.file.base_offset, segment.next_offset - 1};
  }
  return finding;
}

} // namespace

template <class Entry> IndexCheck::Index<Entry> IndexCheck::load(std::string path) {
  auto file = IndexFile<Entry>::read(local_file_system(), path);
  if (!file) {
    return {{}, std::move(path), file.error()};
  }
  return {*std::move(file), std::move(path)};
}

IndexCheck::IndexCheck(const SegmentFile& segment)
    : offsets_(load<OffsetIndexEntry>(segment.path(offset_index_suffix))),
      times_(load<TimeIndexEntry>(segment.path(time_index_suffix))) {}

void IndexCheck::take(int64_t position, const record::Batch& batch, int64_t max_timestamp) {
  if (const OffsetIndexEntry* entry = offsets_.next();
      entry != nullptr && entry->position <= position) {
    // An older Kafka's follower indexes the last offset of several batches at the first of them.
    const bool is_placed = awaits_offset_ || entry->position == position;
    awaits_offset_ = entry->offset > batch.last_offset();
    offsets_.has_failed = !is_placed || entry->offset < batch.last_offset();
    offsets_.matched += offsets_.has_failed || awaits_offset_ ? 0 : 1;
  }
  if (const TimeIndexEntry* entry = times_.next();
      entry != nullptr && entry->offset <= batch.last_offset()) {
    times_.has_failed = entry->timestamp != batch.max_timestamp() ||
                        entry->timestamp <= max_timestamp ||
                        (entry->offset < batch.base_offset() && !batch.is_legacy());
    times_.matched += times_.has_failed ? 0 : 1;
  }
}

template <class Entry>
std::optional<Finding> IndexCheck::judge(const Index<Entry>& index, const SegmentCheck& segment) {
  constexpr auto entry_size = static_cast<int64_t>(Entry::size);
  const int64_t matched_bytes = static_cast<int64_t>(index.matched) * entry_size;
  std::string problem;
  if (!index.status && is_missing_file(index.status.error())) {
    // Kafka makes an index when it first needs it.
    problem = segment.size > 0 ? "it is missing" : "";
  } else if (!index.status) {
    problem = index.status.error().message;
  } else if (index.matched < index.entries.size()) {
    problem = describe(index.entries[index.matched]);
  } else if (index.size % entry_size != 0) {
    problem = "it ends in the middle of an entry";
  } else if (segment.is_sealed && segment.size > 0 && index.size > matched_bytes &&
             segment.max_timestamp != 0) {
    problem = "it ends in zeros, which Kafka takes for entries once a segment is closed";
  }
  return problem.empty() ? std::nullopt
                         : std::optional(finding_in(index.path, matched_bytes, problem, segment));
}

void IndexCheck::finish(SegmentCheck& segment) {
  // One entry may be wrong in its offset or in its other half, but hardly in both.
  if (!offsets_.entries.empty() && offsets_.entries.back().position >= segment.size) {
    segment.indexed_end = offsets_.entries.back().offset + 1;
  }
  if (!times_.entries.empty() && times_.entries.back().timestamp > segment.max_timestamp) {
    segment.indexed_end = std::max(segment.indexed_end, times_.entries.back().offset + 1);
  }
  auto in_times = judge(times_, segment);
  const int64_t indexed_timestamp = times_.entries.empty() ? 0 : times_.entries.back().timestamp;
  if (!in_times && segment.is_sealed && indexed_timestamp < segment.max_timestamp) {
    in_times =
        finding_in(times_.path, times_.size,
                   "it lacks the segment's greatest timestamp, which retention goes by", segment);
  }
  for (const auto& finding : {judge(offsets_, segment), in_times}) {
    if (finding) {
      segment.index_findings.push_back(*finding);
    }
  }
}

} // namespace beck::inspect
