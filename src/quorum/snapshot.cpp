#include "quorum/snapshot.h"

#include "base/logging.h"
#include "base/text.h"
#include "protocol/topic_name.h"
#include "storage/batch_scanner.h"
#include "storage/saved_bytes.h"

namespace beck::quorum {
namespace {

using record::ControlType;

constexpr std::string_view suffix = ".checkpoint";
constexpr size_t usual_batch_bytes = 256 * kibibyte;

bool is_footer(const record::Batch& batch) {
  Buffer scratch;
  auto reader = record::RecordReader::open(batch, scratch);
  record::Record first;
  return reader && reader->next(first) &&
         record::control_type_of(first) == ControlType::snapshot_footer;
}

Status read_batches(const File& file, VoterConfiguration& configuration,
                    const ValueVisitor& on_value) {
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
    BECK_TRY(read_batch(*batch, configuration, on_value));
  }
}

} // namespace

std::string log_directory(const std::string& data_directory) {
  return fmt::format("{}/{}-0", data_directory, protocol::metadata_topic);
}

std::string snapshot_path(const std::string& log_directory, storage::EpochOffset end) {
  return fmt::format("{}/{:020}-{:010}{}", log_directory, end.offset, end.epoch, suffix);
}

Result<std::vector<storage::EpochOffset>> list_snapshots(FileSystem& file_system,
                                                         const std::string& log_directory) {
  BECK_ASSIGN(const auto entries, file_system.list(log_directory));
  std::vector<storage::EpochOffset> snapshots;
  for (const DirectoryEntry& entry : entries) {
    const std::string_view name = entry.name;
    const auto numbers = split(name.substr(0, name.find('.')), '-');
    const auto offset = parse_number<int64_t>(numbers.front());
    const auto epoch = parse_number<int32_t>(numbers.back());
    if (name.ends_with(suffix) && numbers.size() == 2 && offset && epoch) {
      snapshots.push_back({LeaderEpoch(*epoch), Offset(*offset)});
    }
  }
  return snapshots;
}

Result<std::optional<storage::EpochOffset>> choose_snapshot(FileSystem& file_system,
                                                            const std::string& log_directory,
                                                            Offset log_start, Offset log_end) {
  BECK_ASSIGN(auto snapshots, list_snapshots(file_system, log_directory));
  const Offset latest = snapshots.empty() ? Offset(0) : snapshots.back().offset;
  std::optional<storage::EpochOffset> chosen;
  std::vector<std::pair<std::string, Error>> damaged;
  for (; !snapshots.empty() && !chosen; snapshots.pop_back()) {
    const std::string path = snapshot_path(log_directory, snapshots.back());
    VoterConfiguration unused;
    const Status whole =
        read_snapshot(file_system, path, unused, [](Offset, ByteView) { return Status(); });
    if (whole) {
      chosen = snapshots.back();
    } else if (whole.code() == ErrorCode::corrupt_message) {
      damaged.emplace_back(path, whole.error());
    } else {
      return whole.error();
    }
  }
  const Offset start = chosen ? chosen->offset : Offset(0);
  const bool leads_on = start >= log_start && start <= log_end;
  // Records that only a damaged snapshot has must not be passed over.
  if (!damaged.empty() && (!leads_on || log_end == Offset(0) || log_end < latest)) {
    return damaged.front().second;
  }
  if (!leads_on) {
    return failure("its log holds the offsets from {} to {}, and no snapshot leads into those",
                   log_start, log_end);
  }
  for (const auto& [path, cause] : damaged) {
    BECK_ASSIGN(const std::string new_path, storage::save_whole(file_system, path));
    log_warning("{}; it is now {}, and the log is read from offset {}", cause.message, new_path,
                start);
  }
  return chosen;
}

Status remove_snapshots_before(FileSystem& file_system, const std::string& log_directory,
                               Offset offset) {
  BECK_ASSIGN(const auto snapshots, list_snapshots(file_system, log_directory));
  for (const storage::EpochOffset& snapshot : snapshots) {
    if (snapshot.offset < offset) {
      BECK_TRY(file_system.remove(snapshot_path(log_directory, snapshot)));
    }
  }
  return {};
}

Status read_snapshot(FileSystem& file_system, const std::string& path,
                     VoterConfiguration& configuration, const ValueVisitor& on_value) {
  BECK_ASSIGN(const auto file, file_system.open(path, OpenMode::read));
  const Status outcome = read_batches(*file, configuration, on_value);
  return outcome ? outcome : outcome.error().within(path);
}

Result<SnapshotPart> read_snapshot_part(FileSystem& file_system, const std::string& log_directory,
                                        storage::EpochOffset snapshot, int64_t position,
                                        int64_t max_bytes) {
  const auto file = file_system.open(snapshot_path(log_directory, snapshot), OpenMode::read);
  // The formatter's is each node's own.
  if (!file || snapshot.offset == Offset(0)) {
    return Error{ErrorCode::snapshot_not_found};
  }
  BECK_ASSIGN(const int64_t size, (*file)->size());
  if (position < 0 || position >= size) {
    return Error{ErrorCode::position_out_of_range};
  }
  BECK_ASSIGN(Bytes contents,
              (FileRange{*file, position, std::min(max_bytes, size - position)}.read()));
  return SnapshotPart{size, std::move(contents)};
}

Status write_first_voters(FileSystem& file_system, const std::string& data_directory,
                          const Voters& voters, int64_t now_ms) {
  const std::string directory = log_directory(data_directory);
  BECK_TRY(file_system.make_directory(directory));
  return write_snapshot(file_system, snapshot_path(directory, {LeaderEpoch(0), Offset(0)}),
                        LeaderEpoch(0), {newest_kraft_version, voters}, {}, now_ms);
}

Status write_snapshot(FileSystem& file_system, const std::string& path, LeaderEpoch epoch,
                      const VoterConfiguration& configuration, std::span<const Bytes> values,
                      int64_t now_ms) {
  Bytes contents;
  Offset next_offset{0};
  const auto add = [&](Buffer batch) {
    record::set_offset_and_epoch(batch.bytes(), next_offset, epoch);
    next_offset = record::Batch(batch.view()).next_offset();
    contents += batch.view();
  };
  std::vector<ControlRecord> header = configuration.records();
  header.insert(header.begin(), ControlRecord::of(ControlType::snapshot_header,
                                                  protocol::SnapshotHeaderRecord{0, now_ms}));
  add(build_batch(header, now_ms));
  while (!values.empty()) {
    size_t count = 0;
    for (size_t bytes = 0; count < values.size() && bytes < usual_batch_bytes; ++count) {
      bytes += values[count].size();
    }
    add(build_batch(values.first(count), now_ms));
    values = values.subspan(count);
  }
  const ControlRecord footer[] = {
      ControlRecord::of(ControlType::snapshot_footer, protocol::SnapshotFooterRecord())};
  add(build_batch(footer, now_ms));
  return file_system.replace_file(path, contents, Durability::synced);
}

} // namespace beck::quorum
