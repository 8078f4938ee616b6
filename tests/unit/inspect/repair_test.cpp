#include "base/unsynced_file_system.h"
#include "inspect/check/repair.h"
#include "inspect/stored_log.h"
#include "storage/file_names.h"
#include "support/logs.h"

namespace beck::test {
namespace {

using inspect::Examination;

/// The machine's file system, on which every change fails from some step on.
class StoppingDisk final : public FileSystem {
public:
  explicit StoppingDisk(int steps) : steps_left_(steps) {}

  bool has_stopped() const { return steps_left_ < 0; }

  Result<std::shared_ptr<File>> open(const std::string& path, OpenMode mode) override {
    BECK_TRY(mode == OpenMode::read ? Status() : step());
    BECK_ASSIGN(auto file, real_.open(path, mode));
    // Between making a file and writing to it.
    BECK_TRY(mode == OpenMode::read ? Status() : step());
    return file;
  }
  Result<FileStatus> status(const std::string& path) override { return real_.status(path); }
  Result<std::vector<DirectoryEntry>> list(const std::string& path) override {
    return real_.list(path);
  }
  Status make_directory(const std::string& path) override { return real_.make_directory(path); }
  Status rename(const std::string& from, const std::string& to) override {
    BECK_TRY(step());
    return real_.rename(from, to);
  }
  Status remove(const std::string& path) override {
    BECK_TRY(step());
    return real_.remove(path);
  }
  Status sync_directory(const std::string&) override { return {}; }
  Status sync_everything(const std::string&) override { return {}; }
  Result<DiskSpace> space(const std::string& path) override { return real_.space(path); }

private:
  Status step() { return --steps_left_ < 0 ? failure("stopped") : Status(); }

  FileSystem& real_ = unsynced_file_system();
  int steps_left_;
};

constexpr int batch_count = 40;
constexpr int batches_a_segment = 10;

/// Damages offsets 3 and 39, the offset of batch 15, and an index. Returns the first two's bytes.
std::vector<Bytes> write_damaged_log(const std::string& data) {
  FileSystem& disk = unsynced_file_system();
  storage::FileCache files(disk, 16);
  const std::string directory = data + "/t-0";
  const auto log =
      must(storage::Log::create(files, directory, Uuid::random(), LeaderEpoch(0), config_with({})));
  int64_t size = 0;
  for (int i = 0; i < batch_count; ++i) {
    Buffer batch = batch_of(
        1, fmt::format("value {:02}", i), 1000 + i,
        {.producer_id = ProducerId(7), .producer_epoch = ProducerEpoch(0), .base_sequence = i});
    size = std::ssize(batch);
    must(i > 0 && i % batches_a_segment == 0 ? log->roll() : Status());
    must(log->append(batch.bytes(), 1000));
  }
  must(must(log->plan_close()).run());
  must(storage::MetaProperties{"cluster", NodeId(1), Uuid::random()}.write(disk, data));
  must(disk.replace_file(data + "/recovery-point-offset-checkpoint", "0\n1\nt 0 40\n",
                         Durability::cached));
  const auto spoil = [&](int offset, int64_t at) {
    const auto file = must(disk.open(
        storage::offset_file_path(directory, Offset(offset - offset % batches_a_segment), ".log"),
        OpenMode::write));
    must(file->write_at(offset % batches_a_segment * size + at, "!"));
    return must(FileRange{file, offset % batches_a_segment * size, size}.read());
  };
  spoil(15, 6);
  must(disk.replace_file(storage::offset_file_path(directory, Offset(20), ".timeindex"), "junk",
                         Durability::cached));
  return {spoil(3, size - 2), spoil(39, size - 2)};
}

Examination examine(const std::string& data) {
  return must(Examination::run({data}, {.accepts_loss = true}));
}

std::vector<int64_t> offsets_with_records(const inspect::Survey& survey) {
  auto log = must(inspect::StoredLog::open(survey, survey.replicas.front()));
  CHECK(log.end_offset() == Offset(batch_count));
  std::vector<int64_t> offsets;
  must(log.visit(Offset(0), [&](const record::Batch& batch) {
    offsets.insert(offsets.end(), batch.record_count(), batch.base_offset().value);
    return true;
  }));
  return offsets;
}

TEST_CASE("a repair that stops at any step ends the same when it is run again") {
  std::vector<int64_t> expected;
  for (int offset = 0; offset < batch_count; ++offset) {
    expected.insert(expected.end(), offset == 3 || offset == 39 ? 0 : 1, offset);
  }
  int steps = 0;
  for (bool was_stopped = true; was_stopped; ++steps) {
    CAPTURE(steps);
    const ScratchDirectory data;
    const std::vector<Bytes> damaged = write_damaged_log(data.path());
    StoppingDisk disk(steps);
    const Status first = inspect::repair(examine(data.path()), disk, [](const std::string&) {});
    was_stopped = disk.has_stopped();
    CHECK(static_cast<bool>(first) == !was_stopped);
    must(inspect::repair(examine(data.path()), unsynced_file_system(), [](const std::string&) {}));

    const Examination after = examine(data.path());
    CHECK(after.finding_count() == 0);
    CHECK(offsets_with_records(after.survey) == expected);
    Bytes saved;
    for (const DirectoryEntry& entry : after.survey.directories.front().entries) {
      saved += entry.name.ends_with(storage::saved_suffix)
                   ? must(local_file_system().read_file(data / entry.name))
                   : "";
    }
    for (const Bytes& bytes : damaged) {
      CHECK(saved.find(bytes) != Bytes::npos);
    }
  }
  CHECK(steps > 30);
}

} // namespace
} // namespace beck::test
