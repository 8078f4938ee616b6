#include "storage/data_directory.h"
#include "support/crash_scenarios.h"
#include "support/logs.h"

using namespace beck;
using namespace beck::storage;
using test::Entries;
using test::Entry;
using test::must;

namespace {

/// A log under a seeded mix of everything that is done to one, and a model of what it must hold.
template <bool Compacts> class LogScenario {
public:
  LogScenario(test::CrashingDisk& disk, unsigned seed) : disk_(disk), random_(seed) {
    must(disk.make_directory("/data"));
    must(disk.sync_directory("/"));
  }

  /// Goes on after a failure wherever a broker would.
  void run() {
    bool goes_on = static_cast<bool>(open());
    for (int turn = 1; turn <= 48 && goes_on && !disk_.is_down(); ++turn) {
      if (turn % 16 == 0) {
        goes_on = static_cast<bool>(flush(false));
        static_cast<void>(goes_on && trim());
      } else if (turn % 20 == 0) {
        goes_on = has_failed_to_compact_ || truncate();
      } else if (turn == 27) {
        goes_on = restart();
      } else if (random_() % 8 == 0) {
        goes_on = static_cast<bool>(flush(true));
      } else {
        append();
      }
    }
  }

  Status recover() { return open(); }

  void check() {
    must(open());
    REQUIRE(log_->end_offset() >= flushed_);
    REQUIRE((log_->start_offset() <= deleted_before_ || flushed_ <= deleted_before_));
    const Entries found = test::entries_of(*log_);
    for (const auto& [offset, entry] : found) {
      INFO("offset ", offset);
      REQUIRE((written_.contains(offset) && written_[offset] == entry));
    }
    check_holds_flushed(found);
    check_indexes(found);
    check_recognises_retry();
    const Offset end = log_->end_offset();
    REQUIRE(must(log_->append(test::batch_with({{"k", "v"}}).bytes(), 0)).base_offset == end);
  }

private:
  Status open() {
    static const Log::Config config =
        test::config_with({{"internal.segment.bytes", "500"},
                           {"index.interval.bytes", "100"},
                           {"cleanup.policy", Compacts ? "compact" : "delete"},
                           {"retention.bytes", "700"},
                           {"retention.ms", "-1"},
                           {"delete.retention.ms", "0"}});
    log_.reset();
    BECK_ASSIGN(directory_, DataDirectory::lock(disk_, "/data", 5));
    BECK_TRY(directory_->mark_in_use());
    epoch_ = epoch_.next();
    BECK_ASSIGN(log_, directory_->open_log(name_, Uuid{1, 2}, epoch_, config));
    log_->begin_epoch(epoch_);
    return checkpoint();
  }

  Status checkpoint() {
    return directory_->revise_checkpoints([&](const Checkpoints&) -> Checkpoints {
      return {.recovery_points = {{name_, log_->recovery_point()}},
              .start_offsets = {{name_, log_->start_offset()}},
              .first_dirty_offsets = {{name_, log_->first_dirty_offset()}}};
    });
  }

  void append() {
    std::vector<Entry> entries(1 + random_() % 3);
    const int64_t first = log_->end_offset().value;
    written_.erase(written_.lower_bound(first), written_.end());
    for (int64_t offset = first; Entry & entry : entries) {
      entry.key = std::to_string(random_() % 7);
      entry.value = random_() % 5 == 0 ? std::nullopt : std::optional(std::to_string(random_()));
      written_[offset++] = entry;
    }
    // Sequence numbers and timestamps both follow the offsets.
    Buffer batch =
        test::batch_with(entries, first + 1,
                         {{}, {}, 0, ProducerId(1), ProducerEpoch(0), static_cast<int32_t>(first)});
    const auto appended = log_->append(batch.bytes(), 0);
    REQUIRE((appended || appended.code() == ErrorCode::kafka_storage_error));
  }

  Status flush(bool includes_active) {
    const Flush planned = log_->plan_flush(includes_active);
    BECK_TRY(planned.run());
    log_->finish_flush(planned);
    flushed_ = std::max(flushed_, planned.end);
    static_cast<void>(checkpoint());
    return {};
  }

  bool trim() {
    if (Compacts) {
      compacted_before_ = flushed_;
      has_failed_to_compact_ |= !test::compact(*log_, ++now_ms_, 160);
      return static_cast<bool>(checkpoint());
    }
    const auto removal = log_->expire_segments(log_->end_offset(), 0);
    deleted_before_ = log_->start_offset();
    return removal && removal->run();
  }

  bool truncate() {
    Offset end = log_->end_offset();
    const Offset wanted = std::max({end - 12, compacted_before_, log_->start_offset()});
    test::visit_log(*log_, [&](const record::Batch& batch) {
      end = batch.base_offset() >= wanted ? std::min(end, batch.base_offset()) : end;
    });
    flushed_ = std::min(flushed_, end);
    auto shorter = std::move(*log_).truncate(end);
    if (!shorter) {
      return false;
    }
    log_ = *std::move(shorter);
    REQUIRE(log_->end_offset() == end);
    written_.erase(written_.lower_bound(end.value), written_.end());
    log_->begin_epoch(epoch_ = epoch_.next());
    return static_cast<bool>(checkpoint());
  }

  bool restart() {
    auto closing = log_->plan_close();
    if (!closing || !closing->run()) {
      return false;
    }
    log_->finish_flush(*closing);
    flushed_ = closing->end;
    *closing = {}; // Its files must not outlive the directory.
    return checkpoint() && (!log_->is_closed() || directory_->mark_clean(BrokerEpoch(1))) && open();
  }

  /// A flushed record may be gone only because a later one of its key is there, or was a tombstone
  /// that has gone with all before it.
  void check_holds_flushed(const Entries& found) {
    std::map<Bytes, int64_t> latest_found;
    for (const auto& [offset, entry] : found) {
      latest_found[entry.key] = offset;
    }
    std::map<Bytes, int64_t> latest_compacted;
    for (const auto& [offset, entry] : written_) {
      INFO("offset ", offset);
      if (Offset(offset) < compacted_before_) {
        latest_compacted[entry.key] = offset;
      } else if (Offset(offset) >= deleted_before_ && Offset(offset) < flushed_) {
        REQUIRE(found.contains(offset));
      }
    }
    for (const auto& [key, offset] : latest_compacted) {
      INFO("offset ", offset);
      const auto is_earlier = [&, last = offset, &wanted = key](const auto& each) {
        return each.first < last && each.second.key == wanted;
      };
      REQUIRE((found.contains(offset) ||
               (!written_[offset].value && std::ranges::none_of(found, is_earlier))));
    }
  }

  void check_indexes(const Entries& found) {
    for (const auto& [offset, entry] : found) {
      INFO("offset ", offset);
      const Slice slice =
          must(log_->plan_read(Offset(offset), {log_->end_offset(), 1}).run(Wait::for_disk));
      const Bytes bytes = must(slice.range.read());
      const record::Batch batch(bytes);
      REQUIRE((batch.base_offset().value <= offset && offset <= batch.last_offset().value));
      REQUIRE(log_->max_timestamp() >= batch.max_timestamp());
    }
  }

  void check_recognises_retry() {
    Bytes last;
    test::visit_log(*log_, [&](const record::Batch& batch) { last = batch.bytes(); });
    if (!last.empty() && record::Batch(last).next_offset() == log_->end_offset()) {
      const Offset place = record::Batch(last).base_offset();
      REQUIRE(must(log_->append(last, 0)).base_offset == place);
    }
  }

  const TopicPartition name_{"t", 0};
  test::CrashingDisk& disk_;
  std::mt19937 random_;
  std::unique_ptr<DataDirectory> directory_;
  std::unique_ptr<Log> log_;
  LeaderEpoch epoch_;
  int64_t now_ms_ = 1'000'000;
  bool has_failed_to_compact_ = false;

  Entries written_;
  Offset flushed_{0};
  Offset deleted_before_{0};
  Offset compacted_before_{0};
};

} // namespace

TEST_CASE("a fault at any step of append, roll, truncate or retention loses no flushed record") {
  const test::WithoutWarnings quiet;
  for (const unsigned seed : test::crash_seeds()) {
    CHECK(test::fail_at_every_step<LogScenario<false>>(seed) > 200);
  }
}

TEST_CASE("a fault at any step of compaction loses no key's latest record, and revives none") {
  const test::WithoutWarnings quiet;
  for (const unsigned seed : test::crash_seeds()) {
    CHECK(test::fail_at_every_step<LogScenario<true>>(seed) > 300);
  }
}
