#include "storage/segment_files.h"

#include "storage/batch_scanner.h"
#include "storage/file_names.h"

#include <algorithm>

namespace beck::storage {
namespace {

Status sync_names(FileSystem& file_system, const std::string& directory) {
  return wait_out_descriptors([&] { return file_system.sync_directory(directory); });
}

/// Of any of a segment's files, at any stage.
std::optional<Offset> base_offset_of(std::string_view name) {
  return offset_in_name(name.substr(0, name.find('.')), "");
}

Result<Offset> end_of_segment(FileSystem& file_system, const std::string& path, Offset end) {
  BECK_ASSIGN(const auto file, file_system.open(path, OpenMode::read));
  BECK_ASSIGN(const int64_t size, file->size());
  BatchScanner scanner(*file, 0, size, BatchScanner::Extent::whole_batches);
  while (scanner.position() < size) {
    const auto batch = scanner.next();
    if (!batch && batch.code() != ErrorCode::corrupt_message) {
      return batch.error();
    }
    if (!batch || !*batch || !(*batch)->has_valid_crc()) {
      return failure(ErrorCode::corrupt_message,
                     "{} is damaged; remove it if the segments that it replaces are still there",
                     path);
    }
    end = (*batch)->next_offset();
  }
  return end;
}

/// Removes the ".cleaned" files and the swaps that they cancel, and returns the other swaps.
Result<std::vector<std::string>> discard_unfinished(FileSystem& file_system,
                                                    const std::string& directory,
                                                    const std::vector<DirectoryEntry>& entries) {
  std::vector<std::string> cleaned;
  std::vector<std::string> swaps;
  for (const DirectoryEntry& entry : entries) {
    if (base_offset_of(entry.name) && entry.name.ends_with(cleaned_suffix)) {
      cleaned.push_back(entry.name);
    } else if (base_offset_of(entry.name) && entry.name.ends_with(swap_suffix)) {
      swaps.push_back(entry.name);
    }
  }
  if (cleaned.empty()) {
    return swaps;
  }
  while (!swaps.empty() && base_offset_of(swaps.back()) >= base_offset_of(cleaned.front())) {
    BECK_TRY(file_system.remove(directory + '/' + swaps.back()));
    swaps.pop_back();
  }
  BECK_TRY(sync_names(file_system, directory));
  for (const std::string& name : cleaned) {
    BECK_TRY(file_system.remove(fmt::format("{}/{}", directory, name)));
  }
  BECK_TRY(sync_names(file_system, directory));
  return swaps;
}

} // namespace

Status remove_segment(FileSystem& file_system, const std::string& directory, Offset base_offset) {
  // The log goes first: indexes without one are only litter.
  BECK_TRY(file_system.remove(offset_file_path(directory, base_offset, log_suffix)));
  BECK_TRY(sync_names(file_system, directory));
  for (const auto suffix : {offset_index_suffix, time_index_suffix, transaction_index_suffix}) {
    BECK_TRY(file_system.remove(offset_file_path(directory, base_offset, suffix)));
  }
  return {};
}

Status Removal::run() const {
  // The segment that now says where the log ends must not be lost with them.
  BECK_TRY(base_offsets.empty() ? Status() : sync_names(*file_system, directory));
  for (const Offset base_offset : base_offsets) {
    BECK_TRY(remove_segment(*file_system, directory, base_offset));
    BECK_TRY(file_system->remove(offset_file_path(directory, base_offset, snapshot_suffix)));
  }
  return {};
}

Status recover_swaps(FileSystem& file_system, const std::string& directory) {
  BECK_ASSIGN(const auto entries, file_system.list(directory));
  BECK_ASSIGN(const auto swaps, discard_unfinished(file_system, directory, entries));
  if (swaps.empty()) {
    return {};
  }
  // A swap that a kill left must be durable before it costs the old segments.
  BECK_TRY(sync_names(file_system, directory));
  for (const std::string& name : swaps) {
    const Offset base = *base_offset_of(name);
    const std::string path = fmt::format("{}/{}", directory, name);
    const std::string final_path = path.substr(0, path.size() - swap_suffix.size());
    if (final_path.ends_with(log_suffix)) {
      BECK_ASSIGN(const Offset end, end_of_segment(file_system, path, base));
      for (const DirectoryEntry& entry : entries) {
        if (const auto old = offset_in_name(entry.name, log_suffix); old > base && old < end) {
          BECK_TRY(remove_segment(file_system, directory, *old));
        }
      }
    }
    BECK_TRY(file_system.rename(path, final_path));
  }
  return sync_names(file_system, directory);
}

Result<std::vector<AbortedTransactionEntry>> read_aborted_transactions(FileSystem& file_system,
                                                                       const std::string& path) {
  constexpr size_t size = AbortedTransactionEntry::size;
  std::vector<AbortedTransactionEntry> entries;
  const auto bytes = file_system.read_file(path);
  if (!bytes && is_missing_file(bytes.error())) {
    return entries;
  }
  BECK_TRY(bytes);
  for (size_t position = 0; position + size <= bytes->size(); position += size) {
    entries.push_back(AbortedTransactionEntry::load(bytes->data() + position));
  }
  return entries;
}

} // namespace beck::storage
