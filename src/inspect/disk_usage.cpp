#include "inspect/disk_usage.h"

#include "base/logging.h"
#include "base/readable.h"
#include "inspect/stored_log.h"
#include "storage/cleaning_rules.h"
#include "storage/file_names.h"

#include <algorithm>
#include <sys/stat.h>

namespace beck::inspect {
namespace {

using storage::SegmentSummary;

int64_t allocated_bytes(const std::string& path) {
  constexpr int64_t block_bytes = 512;
  struct stat details{};
  if (::lstat(path.c_str(), &details) != 0) {
    return 0;
  }
  int64_t bytes = details.st_blocks * block_bytes;
  if (const auto entries = S_ISDIR(details.st_mode) ? local_file_system().list(path) : Error()) {
    for (const DirectoryEntry& entry : *entries) {
      bytes += allocated_bytes(path + '/' + entry.name);
    }
  }
  return bytes;
}

int64_t size_of(std::span<const SegmentSummary> segments) {
  int64_t size = 0;
  for (const SegmentSummary& segment : segments) {
    size += segment.size;
  }
  return size;
}

/// Finds why one log's segments are there.
class ReasonSearch {
public:
  ReasonSearch(StoredLog& log, const config::LogConfig& config, OpenTransactions& transactions,
               int64_t now_ms, std::vector<SpaceReason>& reasons)
      : log_(log), config_(config), transactions_(transactions), now_ms_(now_ms),
        reasons_(reasons) {}

  Status find(std::span<const SegmentSummary> segments) {
    const size_t expired = storage::count_expired(segments, config_, log_.start_offset(),
                                                  log_.high_watermark(), now_ms_);
    add("deletion_due", size_of(segments.first(expired)),
        "due for deletion, which a running broker does at its next check");
    const auto kept = segments.subspan(expired);
    if (size_of(kept) == 0) {
      return {};
    }
    if (log_.start_offset() > kept.front().base_offset) {
      add("deleted_records", kept.front().size,
          fmt::format(
              "the records before offset {} are deleted, but share a segment with later ones",
              log_.start_offset()));
    }
    if (storage::count_expired(segments, config_, log_.start_offset(), log_.end_offset(), now_ms_) >
        expired) {
      add("not_replicated", size_of(kept),
          fmt::format("retention stops at the high watermark, {}, until the replicas catch up",
                      log_.high_watermark()));
    } else if (config_.deletes && config_.retention_ms >= 0) {
      explain_age(kept);
    } else if (config_.deletes && config_.retention_bytes >= 0) {
      add("retention_not_reached", size_of(kept),
          fmt::format(
              "retention not reached: a segment goes once retention.bytes ({}) are left without it",
              readable_size(config_.retention_bytes)));
    } else if (!config_.compacts) {
      add("no_retention", size_of(kept), "the topic's settings keep records for ever");
    }
    return config_.compacts ? explain_compaction(segments) : Status();
  }

private:
  void add(std::string_view kind, int64_t bytes, std::string explanation) {
    if (bytes > 0) {
      reasons_.push_back({kind, bytes, std::move(explanation)});
    }
  }

  int64_t first_timestamp(const SegmentSummary& segment) {
    int64_t timestamp = -1;
    const Status read = log_.visit(segment.base_offset, [&](const record::Batch& batch) {
      timestamp = batch.max_timestamp();
      return false;
    });
    return read ? timestamp : -1;
  }

  void explain_age(std::span<const SegmentSummary> kept) {
    // Clocks differ a little.
    constexpr int64_t tolerance_ms = 60'000;
    const auto future = std::ranges::find_if(kept, [&](const SegmentSummary& each) {
      return each.size > 0 && each.timestamp > now_ms_ + tolerance_ms;
    });
    const std::span before(kept.begin(), future);
    const std::string limit = readable_duration(config_.retention_ms);
    if (const auto oldest = std::ranges::find_if(before, &SegmentSummary::size);
        oldest != before.end()) {
      const int64_t first_ms = first_timestamp(*oldest);
      const std::string wait = readable_duration(config_.retention_ms -
                                                 std::max<int64_t>(now_ms_ - oldest->timestamp, 0));
      if (&*oldest == &kept.back() && first_ms >= 0 && now_ms_ - first_ms > config_.retention_ms) {
        add("not_rolled", oldest->size,
            fmt::format("the active segment has records older than retention.ms ({}) but has not "
                        "rolled; it rolls at {} or after {} (segment.bytes, segment.ms)",
                        limit, readable_size(config_.segment_bytes),
                        readable_duration(config_.segment_ms)));
      } else {
        add("retention_not_reached", size_of(before),
            fmt::format("retention not reached: by retention.ms ({}) the oldest segment goes in {}",
                        limit, wait));
      }
    }
    if (future != kept.end()) {
      add("future_timestamp", size_of({future, kept.end()}),
          fmt::format("the segment at offset {} has a future timestamp, {}, and holds back all "
                      "after it; delete-records frees them",
                      future->base_offset, iso_time(future->timestamp)));
    }
  }

  Status explain_transaction(int64_t blocked_bytes) {
    if (blocked_bytes <= 0) {
      return {};
    }
    BECK_ASSIGN(const OpenTransaction open, transactions_.oldest_in(log_));
    const std::string id =
        open.transactional_id ? fmt::format("id '{}', ", *open.transactional_id) : "";
    const std::string age =
        open.start_ms < 0
            ? ""
            : ", begun " + readable_duration(std::max<int64_t>(now_ms_ - open.start_ms, 0)) +
                  " ago";
    add("compaction_blocked", blocked_bytes,
        fmt::format("compaction is blocked by a transaction that is open since offset {} "
                    "({}producer {}{}); {}",
                    open.start_offset, id, open.producer_id, age, open.remedy));
    reasons_.back().transaction = open;
    return {};
  }

  Status explain_compaction(std::span<const SegmentSummary> segments) {
    using Limit = storage::CleaningRange::Limit;
    const Replica& replica = log_.replica();
    BECK_ASSIGN(const Offset stable, log_.stable_offset());
    const Offset checkpoint = replica.directory->first_dirty_offsets.find(replica.name);
    const Offset first_dirty = checkpoint > log_.end_offset()
                                   ? log_.start_offset()
                                   : std::max(checkpoint, log_.start_offset());
    const auto range = storage::find_cleaning_range(
        segments, config_, first_dirty, std::min(stable, log_.high_watermark()), now_ms_,
        [&](size_t index) { return first_timestamp(segments[index]); });
    add("compacted", range.clean_bytes, "compacted: the latest record of each key");
    if (range.is_due) {
      add("compaction_due", range.dirty_bytes,
          "compaction is due, and a running broker is about to do it");
    } else {
      add("compaction_not_due", range.dirty_bytes,
          fmt::format(
              "compaction is not due: {:.0f}% is dirty, and min.cleanable.dirty.ratio is {}",
              100 * range.dirty_ratio(), config_.min_dirty_ratio));
    }
    const int64_t blocked =
        size_of(segments) - range.clean_bytes - range.dirty_bytes - segments.back().size;
    if (range.limit == Limit::min_lag) {
      add("compaction_blocked", blocked,
          fmt::format("compaction waits for min.compaction.lag.ms ({})",
                      readable_duration(config_.min_compaction_lag_ms)));
    } else if (stable < log_.high_watermark()) {
      BECK_TRY(explain_transaction(blocked));
    } else {
      add("compaction_blocked", blocked,
          fmt::format("compaction stops at the high watermark, {}", log_.high_watermark()));
    }
    add("not_rolled", segments.back().size,
        fmt::format("the active segment is not compacted until it has rolled, at {} or after {} "
                    "(segment.bytes, segment.ms)",
                    readable_size(config_.segment_bytes), readable_duration(config_.segment_ms)));
    return {};
  }

  StoredLog& log_;
  const config::LogConfig& config_;
  OpenTransactions& transactions_;
  const int64_t now_ms_;
  std::vector<SpaceReason>& reasons_;
};

Result<SpaceUse> measure(const Survey& survey, const Replica& replica, const Properties& fixed,
                         OpenTransactions& transactions, int64_t now_ms) {
  SpaceUse use{replica.path, replica.name, allocated_bytes(replica.path + "/.")};
  const bool can_compare = survey.has_whole_metadata() && replica.directory->identity;
  if (can_compare && !replica.is_metadata_log() && !Survey::is_assigned(replica)) {
    use.partition.reset();
    use.reasons.push_back({"stray", use.bytes,
                           "a stray directory: the metadata has no such partition on this broker"});
    return use;
  }
  BECK_ASSIGN(StoredLog log, StoredLog::open(survey, replica));
  BECK_ASSIGN(const auto segments, log.summarise());
  use.log_bytes = size_of(segments);
  use.segment_count = std::ssize(segments);
  if (replica.is_metadata_log()) {
    use.reasons.push_back(
        {"metadata", use.bytes, "the cluster's metadata, which is trimmed behind its snapshots"});
  } else if (replica.topic == nullptr) {
    use.reasons.push_back(
        {"unknown", use.log_bytes, "the topic's settings are unknown without the metadata log"});
  } else if (!segments.empty()) {
    const config::LogConfig config = survey.config_of(replica, fixed);
    BECK_TRY(ReasonSearch(log, config, transactions, now_ms, use.reasons).find(segments));
  }
  return use;
}

SpaceUse unreadable(const Replica& replica, const Error& error) {
  log_warning("{} is not fully measured: {}", replica.name, error.message);
  const int64_t bytes = allocated_bytes(replica.path + "/.");
  return {.path = replica.path,
          .partition = replica.name,
          .bytes = bytes,
          .reasons = {{"unknown", bytes, error.message}}};
}

/// Nothing for a partition's directory, and for the broker's own small files.
std::optional<SpaceReason> reason_for(const DirectoryEntry& entry) {
  const std::string& name = entry.name;
  if (name == storage::led_epochs_name) {
    return std::nullopt;
  }
  if (name.ends_with(storage::saved_suffix)) {
    return SpaceReason{"saved", 0, "kept by a recovery or a repair; delete it if it is not needed"};
  }
  if (!entry.is_directory) {
    const bool is_own =
        name.starts_with('.') || name.ends_with("checkpoint") || name == "meta.properties";
    return is_own ? std::nullopt
                  : std::optional(SpaceReason{"foreign", 0, "not a file of the broker's"});
  }
  if (name.ends_with("-stray")) {
    return SpaceReason{"stray", 0,
                       "a stray directory, which no broker deletes; delete it if it is not needed"};
  }
  if (name.ends_with("-delete")) {
    return SpaceReason{"deletion_due", 0, "a deleted partition, which a running broker removes"};
  }
  if (name.ends_with("-future")) {
    return SpaceReason{"moving", 0, "a replica that is being moved to this directory"};
  }
  return storage::parse_partition_directory(name)
             ? std::nullopt
             : std::optional(SpaceReason{"foreign", 0, "not a directory of the broker's"});
}

} // namespace

Result<std::vector<SpaceUse>> measure_disk_usage(const Survey& survey, const Properties& fixed,
                                                 int64_t now_ms) {
  std::vector<SpaceUse> uses;
  OpenTransactions transactions(survey);
  for (const Replica& replica : survey.replicas) {
    auto use = measure(survey, replica, fixed, transactions, now_ms);
    uses.push_back(use ? *std::move(use) : unreadable(replica, use.error()));
  }
  for (const Directory& directory : survey.directories) {
    for (const DirectoryEntry& entry : directory.entries) {
      if (auto reason = reason_for(entry)) {
        const std::string path = directory.path + '/' + entry.name;
        reason->bytes = allocated_bytes(path);
        uses.push_back({.path = path, .bytes = reason->bytes, .reasons = {*reason}});
      }
    }
  }
  return uses;
}

} // namespace beck::inspect
