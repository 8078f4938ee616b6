#include "record/control_record.h"
#include "support/crash_scenarios.h"
#include "support/logs.h"

using namespace beck;
using namespace beck::storage;
using record::Batch;
using test::Entries;
using test::Entry;
using test::must;

namespace {

struct CompactedLog {
  test::CrashingDisk disk{0};
  FileCache files{disk, 4};
  std::unique_ptr<Log> log;

  explicit CompactedLog(Properties overrides = {}) {
    overrides.insert({{"cleanup.policy", "compact"},
                      {"internal.segment.bytes", "2000"},
                      {"delete.retention.ms", "100"}});
    must(disk.make_directory("/data"));
    log = must(
        Log::create(files, "/data/t-0", Uuid{1, 2}, LeaderEpoch(0), test::config_with(overrides)));
  }

  void append(const std::vector<Entry>& entries, const record::BatchOptions& options = {},
              int64_t timestamp = 1000) const {
    must(log->append(test::batch_with(entries, timestamp, options).bytes(), 0));
  }
  void seal() const {
    must(log->roll());
    must(log->flush());
  }
  /// Gives the cleaner something new, since it comes back to a log only for that.
  Entries add_and_compact(int64_t now_ms) const {
    append({{"filler", "x"}});
    seal();
    must(test::compact(*log, now_ms));
    Entries entries = test::entries_of(*log);
    std::erase_if(entries, [](const auto& each) { return each.second.key == "filler"; });
    return entries;
  }
  CleaningRange range(int64_t now_ms) const {
    const auto plan = log->plan_compaction(log->end_offset());
    return plan ? plan->find_range(now_ms) : CleaningRange();
  }
};

} // namespace

TEST_CASE("compaction leaves each key's latest record, in any codec and with any size of map") {
  using enum record::Compression;
  for (const auto codec : {none, gzip, snappy, lz4, zstd}) {
    for (const int64_t map_bytes : {int64_t{320}, mebibyte}) {
      constexpr unsigned seed = 3;
      INFO("seed ", seed, ", codec ", static_cast<int>(codec), ", map ", map_bytes);
      std::mt19937 random(seed);
      const CompactedLog compacted;
      std::map<Bytes, int64_t> latest;
      for (int64_t offset = 0; offset < 300;) {
        std::vector<Entry> entries(1 + random() % 15);
        for (Entry& entry : entries) {
          entry = {std::to_string(random() % 60), std::to_string(offset)};
          latest[entry.key] = offset++;
        }
        compacted.append(entries, {codec});
      }
      compacted.seal();
      const int passes = must(test::compact(*compacted.log, 0, map_bytes));
      CHECK((map_bytes == mebibyte ? passes == 1 : passes > 10));

      Entries expected;
      for (const auto& [key, offset] : latest) {
        expected[offset] = {key, std::to_string(offset)};
      }
      CHECK(test::entries_of(*compacted.log) == expected);
      test::visit_log(*compacted.log,
                      [&](const Batch& batch) { CHECK(batch.compression() == codec); });
    }
  }
}

TEST_CASE("a tombstone stays for delete.retention.ms after compaction first sees it") {
  const CompactedLog compacted;
  compacted.append({{"a", "1"}, {"a", std::nullopt}, {"b", "2"}});
  const Entries with_tombstone{{1, {"a", std::nullopt}}, {2, {"b", "2"}}};
  CHECK(compacted.add_and_compact(5000) == with_tombstone);
  CHECK(compacted.add_and_compact(5099) == with_tombstone);
  CHECK(compacted.add_and_compact(5100) == Entries{{2, {"b", "2"}}});
  CHECK(compacted.log->max_timestamp() == 1000);
}

TEST_CASE("an idempotent producer's last batch keeps its header when its records go") {
  CompactedLog compacted;
  const record::BatchOptions options{{}, {}, 0, ProducerId(7), ProducerEpoch(0), 0};
  compacted.append({{"a", "old"}}, options);
  compacted.append({{"a", "new"}});
  CHECK(compacted.add_and_compact(0) == Entries{{1, {"a", "new"}}});

  must(compacted.disk.remove("/data/t-0/00000000000000000003.snapshot"));
  compacted.log = must(Log::open(compacted.files, "/data/t-0", {}, compacted.log->config()));
  Buffer retry = test::batch_with({{"a", "old"}}, 1000, options);
  CHECK(must(compacted.log->append(retry.bytes(), 0)).base_offset == Offset(0));
}

TEST_CASE("an aborted record replaces nothing, and an open transaction holds compaction back") {
  CompactedLog compacted;
  const auto in_transaction = [](int16_t attributes) {
    return record::BatchOptions{{},
                                {},
                                static_cast<int16_t>(record::attribute::transactional | attributes),
                                ProducerId(7),
                                ProducerEpoch(0),
                                attributes == 0 ? 0 : 1};
  };
  compacted.append({{"a", "kept"}});
  compacted.append({{"a", "aborted"}}, in_transaction(0));
  CHECK(compacted.add_and_compact(0).size() == 2);
  CHECK(compacted.range(0).limit == CleaningRange::Limit::unstable_records);

  const Entry marker{record::control_key(record::ControlType::abort), Bytes(6, '\0')};
  compacted.append({marker}, in_transaction(record::attribute::control));
  // Recovery writes the index of aborted transactions.
  compacted.log = must(Log::open(compacted.files, "/data/t-0", {}, compacted.log->config()));
  CHECK(compacted.add_and_compact(0) == Entries{{0, {"a", "kept"}}, {3, marker}});
  // The marker outlasts the emptied batch, which stays until its producer is forgotten.
  CHECK(compacted.add_and_compact(500).contains(3));
  compacted.log->expire_producers(INT64_MAX);
  CHECK(compacted.add_and_compact(900).contains(3));
  CHECK(compacted.add_and_compact(1000).contains(3));
  CHECK(compacted.add_and_compact(1100) == Entries{{0, {"a", "kept"}}});
}

TEST_CASE("the two lags and the dirty ratio decide when compaction is due") {
  const CompactedLog compacted(
      Properties{{"min.compaction.lag.ms", "500"}, {"max.compaction.lag.ms", "9000"}});
  compacted.append({{"a", Bytes(1000, 'x')}});
  compacted.seal();
  CHECK_FALSE(compacted.range(1499).is_due);
  CHECK(compacted.range(1500).is_due);
  must(test::compact(*compacted.log, 1500));

  compacted.append({{"b", "small"}}, {}, 2000);
  compacted.seal();
  CHECK_FALSE(compacted.range(11'000).is_due);
  CHECK(compacted.range(11'001).is_due);
  compacted.append({{"c", Bytes(1000, 'x')}}, {}, 2000);
  compacted.seal();
  CHECK(compacted.range(2500).is_due);
}

TEST_CASE("a read planned before a swap is planned again, and one already begun goes on") {
  const CompactedLog compacted;
  compacted.append({{"a", "1"}});
  compacted.append({{"a", "2"}});
  compacted.seal();
  const PlannedRead planned = compacted.log->plan_read(Offset(0), {Offset(2), mebibyte});
  const Slice begun = must(planned.run(Wait::for_disk));
  const Bytes before = must(begun.range.read());
  must(test::compact(*compacted.log, 0));
  CHECK(is_retired(planned.run(Wait::for_disk).error()));
  CHECK(must(begun.range.read()) == before);
}

TEST_CASE("compaction stops at damage, and changes nothing") {
  CompactedLog compacted;
  compacted.append({{"a", "1"}});
  compacted.append({{"a", "2"}});
  compacted.seal();
  const std::string path = "/data/t-0/00000000000000000000.log";
  must(must(compacted.disk.open(path, OpenMode::write))->write_at(65, "?"));
  const Bytes before = must(compacted.disk.read_file(path));
  CHECK(test::compact(*compacted.log, 0).error().message.ends_with("'beck repair /data'"));
  CHECK(must(compacted.disk.read_file(path)) == before);
}

TEST_CASE("compaction first removes what a failed one left, which would cancel its swaps") {
  CompactedLog compacted;
  const std::string left = "/data/t-0/00000000000000000000.txnindex.cleaned";
  must(compacted.disk.open(left, OpenMode::replace));
  compacted.append({{"a", "1"}, {"a", "2"}});
  CHECK(compacted.add_and_compact(0) == Entries{{1, {"a", "2"}}});
  CHECK_FALSE(compacted.disk.exists(left));
}
