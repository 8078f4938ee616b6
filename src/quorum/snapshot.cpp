#include "quorum/snapshot.h"

#include "base/text.h"
#include "storage/batch_scanner.h"

namespace beck::quorum {
namespace {

using record::ControlType;

constexpr std::string_view suffix = ".checkpoint";

bool is_footer(const record::Batch& batch) {
  Buffer scratch;
  auto reader = record::RecordReader::open(batch, scratch);
  record::Record first;
  return reader && reader->next(first) &&
         record::control_type_of(first) == ControlType::snapshot_footer;
}

Status read_batches(const File& file, Membership& membership, const ValueVisitor& on_value) {
  BECK_ASSIGN(const int64_t size, file.size());
  storage::BatchScanner scanner(file, 0, size, storage::BatchScanner::Extent::whole_batches);
  while (true) {
    BECK_ASSIGN(const auto batch, scanner.next());
    if (!batch || !batch->has_valid_crc()) {
      return failure(ErrorCode::corrupt_message, "it is damaged or cut short");
    }
    if (batch->is_control() && is_footer(*batch)) {
      return {};
    }
    BECK_TRY(read_batch(*batch, membership, on_value));
  }
}

} // namespace

std::string snapshot_path(const std::string& log_directory, storage::EpochOffset end) {
  return fmt::format("{}/{:020}-{:010}{}", log_directory, end.offset, end.epoch, suffix);
}

Result<std::optional<storage::EpochOffset>> find_latest_snapshot(FileSystem& file_system,
                                                                 const std::string& log_directory) {
  BECK_ASSIGN(const auto entries, file_system.list(log_directory));
  std::optional<storage::EpochOffset> latest;
  for (const DirectoryEntry& entry : entries) {
    const std::string_view name = entry.name;
    const auto numbers = split(name.substr(0, name.find('.')), '-');
    const auto offset = parse_number<int64_t>(numbers.front());
    const auto epoch = parse_number<int32_t>(numbers.back());
    if (name.ends_with(suffix) && numbers.size() == 2 && offset && epoch) {
      latest = {LeaderEpoch(*epoch), Offset(*offset)};
    }
  }
  return latest;
}

Status read_snapshot(FileSystem& file_system, const std::string& path, Membership& membership,
                     const ValueVisitor& on_value) {
  BECK_ASSIGN(const auto file, file_system.open(path, OpenMode::read));
  const Status outcome = read_batches(*file, membership, on_value);
  return outcome ? outcome : outcome.error().within(path);
}

Status write_snapshot(FileSystem& file_system, const std::string& path, LeaderEpoch epoch,
                      const Membership& membership, std::span<const Bytes> values, int64_t now_ms) {
  Bytes contents;
  Offset next_offset{0};
  const auto add = [&](Buffer batch) {
    record::set_offset_and_epoch(batch.bytes(), next_offset, epoch);
    next_offset = record::Batch(batch.view()).next_offset();
    contents += batch.view();
  };
  std::vector<ControlRecord> header = membership.records();
  header.insert(header.begin(), ControlRecord::of(ControlType::snapshot_header,
                                                  protocol::SnapshotHeaderRecord{0, now_ms}));
  add(build_batch(header, now_ms));
  if (!values.empty()) {
    add(build_batch(values, now_ms));
  }
  const ControlRecord footer[] = {
      ControlRecord::of(ControlType::snapshot_footer, protocol::SnapshotFooterRecord())};
  add(build_batch(footer, now_ms));
  return file_system.replace_file(path, contents, Durability::synced);
}

} // namespace beck::quorum
