#pragma once

#include "storage/log.h"
#include "support/fixtures.h"

#include <map>

namespace beck::test {

struct Entry {
  Bytes key;
  std::optional<Bytes> value;

  bool operator==(const Entry&) const = default;
};

/// By offset.
using Entries = std::map<int64_t, Entry>;

inline Buffer batch_with(const std::vector<Entry>& entries, int64_t timestamp = 1000,
                         const record::BatchOptions& options = {}) {
  record::BatchBuilder builder;
  for (const Entry& entry : entries) {
    builder.append({timestamp, entry.key, entry.value});
  }
  return std::move(builder).finish(options);
}

inline storage::Log::Config config_with(const Properties& overrides) {
  return std::make_shared<config::LogConfig>(config::LogConfig::resolve({}, overrides));
}

/// As a reader finds them, with each CRC and the order checked.
inline void visit_log(const storage::Log& log, const Callback<void(const record::Batch&)>& visit) {
  must(storage::replay_batches(
      log.start_offset(), log.end_offset(),
      [&](Offset offset, const storage::ReadLimits& limits) -> Result<storage::PlannedRead> {
        return log.plan_read(offset, limits);
      },
      [&](const record::Batch& batch) {
        visit(batch);
        return Status();
      }));
}

inline Entries entries_of(const storage::Log& log) {
  Entries entries;
  Buffer scratch;
  visit_log(log, [&](const record::Batch& batch) {
    auto reader = must(record::RecordReader::open(batch, scratch));
    for (record::Record record; reader.next(record);) {
      entries[record.offset.value] = {Bytes(*record.key), std::optional<Bytes>(record.value)};
    }
    must(reader.finish());
  });
  return entries;
}

/// Compacts all that can be, in as many passes as that takes, and returns their number.
inline Result<int> compact(storage::Log& log, int64_t now_ms, int64_t max_map_bytes = mebibyte) {
  struct Host final : storage::CompactionHost {
    storage::Log& log;

    explicit Host(storage::Log& hosted) : log(hosted) {}
    bool is_cancelled() override { return false; }
    void begin_swap(const storage::Segment& cleaned, size_t count,
                    storage::AbortedTransactions::Entries aborted) override {
      log.begin_swap(cleaned, count, aborted);
    }
    void end_swap() override { log.end_swap(); }
  } host(log);

  for (int passes = 0;; ++passes) {
    const auto plan = log.plan_compaction(log.end_offset());
    const Offset end = plan ? plan->find_range(now_ms).end : Offset();
    if (!plan || end <= plan->first_dirty) {
      return passes;
    }
    BECK_ASSIGN(const Offset reached, plan->run(end, max_map_bytes, now_ms, host));
    log.mark_compacted(reached);
  }
}

} // namespace beck::test
