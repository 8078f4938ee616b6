#include "storage/file_names.h"
#include "storage/log.h"
#include "support/fixtures.h"

#include <random>

using namespace beck;
using namespace beck::storage;
using record::Batch;
using test::batch_of;
using test::must;

namespace {

/// A log with small segments, behind a cache that holds fewer files than it has.
struct SmallLog {
  test::ScratchDirectory scratch;
  FileSystem& disk = local_file_system();
  FileCache files{disk, 4};
  std::string directory = scratch / "t-0";
  Log::Config config;
  std::unique_ptr<Log> log;

  explicit SmallLog(int segment_bytes = 4000, int index_interval_bytes = 300) {
    config = std::make_shared<config::LogConfig>(config::LogConfig::resolve(
        {}, {{"internal.segment.bytes", std::to_string(segment_bytes)},
             {"index.interval.bytes", std::to_string(index_interval_bytes)}}));
    log = must(Log::create(files, directory, Uuid{1, 2}, LeaderEpoch(0), config));
  }

  Result<Appended> append(Buffer batch) const { return log->append(batch.bytes(), 0); }
  Result<Appended> append_sequence(int32_t sequence) const {
    return append(batch_of(1, "v", 0, {{}, {}, 0, ProducerId(9), ProducerEpoch(0), sequence}));
  }
  void fill(int batches) const {
    for (int i = 0; i < batches; ++i) {
      must(append(batch_of(2, Bytes(50, 'x'), 1000 + 10 * i)));
    }
  }

  Result<std::unique_ptr<Log>> open(LogHints hints) {
    log.reset();
    return Log::open(files, directory, hints, config);
  }
  void kill_and_open() { log = must(open({})); }
  void close() const { must(must(log->plan_close()).run()); }
  void close_and_open() {
    close();
    log = must(open({.was_closed_cleanly = true}));
  }

  Bytes read(Offset offset, int64_t max_bytes, Offset end) const {
    return must(must(log->plan_read(offset, {end, max_bytes}).run(Wait::for_disk)).range.read());
  }
  std::vector<std::string> paths(std::string_view suffix, const std::string& folder = "") const {
    std::vector<std::string> found;
    const std::string place = folder.empty() ? directory : folder;
    for (const DirectoryEntry& entry : must(disk.list(place))) {
      if (entry.name.ends_with(suffix)) {
        found.push_back(place + '/' + entry.name);
      }
    }
    return found;
  }
  void overwrite(const std::string& path, int64_t position, ByteView bytes) const {
    must(must(disk.open(path, OpenMode::write))->write_at(position, bytes));
  }
};

} // namespace

TEST_CASE("reads and time lookups agree with a model, through rolls, kills and restarts") {
  constexpr unsigned seed = 5;
  INFO("seed ", seed);
  std::mt19937 random(seed);
  // The second has indexes long enough to be searched on disk.
  for (const auto& [segment_bytes, interval] : {std::pair(4000, 300), std::pair(150'000, 0)}) {
    SmallLog small(segment_bytes, interval);
    std::vector<Bytes> batch_by_offset;
    std::vector<int64_t> timestamps;
    for (int step = 0; step < 1500; ++step) {
      const int count = 1 + static_cast<int>(random() % 3);
      const int64_t timestamp = step + static_cast<int64_t>(random() % 50);
      Buffer batch = batch_of(count, Bytes(random() % 60, 'x'), timestamp);
      REQUIRE(must(small.log->append(batch.bytes(), 0)).base_offset.value ==
              std::ssize(timestamps));
      for (int i = 0; i < count; ++i) {
        batch_by_offset.emplace_back(batch.view());
        timestamps.push_back(timestamp + i);
      }
      if (random() % 200 == 0) {
        random() % 2 == 0 ? small.kill_and_open() : small.close_and_open();
      }

      const auto offset = static_cast<int64_t>(random() % timestamps.size());
      const auto max_bytes = static_cast<int64_t>(random() % 1000);
      const Bytes read = small.read(Offset(offset), max_bytes, small.log->end_offset());
      Bytes expected = batch_by_offset[offset];
      for (Offset next = Batch(expected).next_offset(); expected.size() < read.size();) {
        expected += batch_by_offset.at(next.value);
        next = Batch(batch_by_offset[next.value]).next_offset();
      }
      REQUIRE(read == expected);
      REQUIRE((std::ssize(read) <= max_bytes || read == batch_by_offset[offset]));

      const int64_t wanted = timestamps[offset];
      const auto first = std::ranges::find_if(timestamps, [&](int64_t t) { return t >= wanted; });
      const auto found =
          must(small.log->segments_reaching(wanted).at(0).find_time(wanted, Offset(0)));
      REQUIRE(found->offset.value == first - timestamps.begin());
    }
    CHECK(small.paths(log_suffix).size() > 1);
  }
}

TEST_CASE("a read stops at the high watermark") {
  SmallLog small;
  small.fill(5);
  const Bytes one = small.read(Offset(2), INT32_MAX, Offset(4));
  CHECK(Batch(one).base_offset() == Offset(2));
  CHECK(Batch(one).size() == std::ssize(one));
  CHECK(small.read(Offset(4), INT32_MAX, Offset(4)).empty());
}

TEST_CASE("a tail torn at any byte is cut to whole batches, and kept aside") {
  const int64_t batch_bytes = std::ssize(batch_of(2, Bytes(50, 'x')).view());
  for (int64_t kept = 1; kept < batch_bytes; kept += 13) {
    SmallLog small;
    small.fill(3);
    const std::string path = small.paths(log_suffix).at(0);
    const Bytes whole = must(small.disk.read_file(path));
    must(must(small.disk.open(path, OpenMode::write))->truncate(2 * batch_bytes + kept));
    small.kill_and_open();
    CHECK(small.log->end_offset() == Offset(4));
    CHECK(must(small.disk.read_file(path)) == whole.substr(0, 2 * batch_bytes));
    CHECK(must(small.disk.read_file(small.paths(saved_suffix, small.scratch.path()).at(0))) ==
          whole.substr(2 * batch_bytes, kept));
    CHECK(must(small.append(batch_of(1))).base_offset == Offset(4));
  }
}

TEST_CASE("damage ends an unsynced log, and is refused amid synced batches") {
  SmallLog small;
  small.fill(60);
  const auto segments = small.paths(log_suffix);
  REQUIRE(segments.size() == 3);
  small.overwrite(segments[0], 300, "?");
  const Bytes damaged = must(small.disk.read_file(segments[0]));

  CHECK(small.open({.recovery_point = Offset(10)}).code() == ErrorCode::corrupt_message);
  CHECK(must(small.disk.read_file(segments[0])) == damaged);

  small.kill_and_open();
  CHECK(small.log->end_offset() == Offset(2));
  CHECK(small.paths(log_suffix).size() == 1);
  CHECK(small.paths(snapshot_suffix).empty());
  CHECK(small.paths(saved_suffix, small.scratch.path()).size() == 3);
}

TEST_CASE("an index that is missing, cut or preallocated is rebuilt as it was") {
  SmallLog small;
  small.fill(60);
  small.close();
  for (const auto suffix : {offset_index_suffix, time_index_suffix}) {
    const auto paths = small.paths(suffix);
    std::vector<Bytes> before;
    before.reserve(paths.size());
    for (const std::string& path : paths) {
      before.push_back(must(small.disk.read_file(path)));
    }
    must(small.disk.remove(paths[0]));
    must(must(small.disk.open(paths[1], OpenMode::write))->truncate(5));
    must(must(small.disk.open(paths[2], OpenMode::write))->truncate(2400));
    small.log = must(small.open({.was_closed_cleanly = true}));
    for (size_t i = 0; i < paths.size(); ++i) {
      CHECK(must(small.disk.read_file(paths[i])) == before[i]);
    }
  }
}

TEST_CASE("all five of a producer's last batches are known after a restart") {
  for (const bool is_clean : {true, false}) {
    SmallLog small(300);
    for (int32_t sequence = 0; sequence < 9; ++sequence) {
      must(small.append_sequence(sequence));
    }
    is_clean ? small.close_and_open() : small.kill_and_open();
    for (int32_t sequence = 4; sequence < 10; ++sequence) {
      CHECK(must(small.append_sequence(sequence)).base_offset == Offset(sequence));
    }
    CHECK(small.append_sequence(11).code() == ErrorCode::out_of_order_sequence_number);
    CHECK(small.log->end_offset() == Offset(10));
  }
}

TEST_CASE("a damaged snapshot and a lost epoch checkpoint are made up for from the log") {
  SmallLog small;
  must(small.append_sequence(0));
  small.log->begin_epoch(LeaderEpoch(3));
  must(small.append_sequence(1));
  small.close();
  small.overwrite(small.paths(snapshot_suffix).at(0), 12, "?");
  must(small.disk.remove(small.paths(leader_epochs_name).at(0)));
  small.log = must(small.open({.was_closed_cleanly = true}));
  CHECK(must(small.append_sequence(1)).base_offset == Offset(1));
  CHECK(small.log->epochs().format() == "0\n2\n0 0\n3 1\n");
  CHECK(small.log->epochs().end_of(LeaderEpoch(2), Offset(2)) ==
        EpochOffset{LeaderEpoch(0), Offset(1)});
}

TEST_CASE("the recovery point moves only as far as a finished flush") {
  SmallLog small;
  small.fill(30);
  REQUIRE(small.log->has_unflushed_segments());
  const Flush flush = small.log->plan_flush(false);
  CHECK(small.log->recovery_point() == Offset(0));
  must(flush.run());
  small.log->finish_flush(flush);
  CHECK(small.log->recovery_point() ==
        offset_in_name(file_name_of(small.paths(log_suffix).back()), log_suffix));
}
