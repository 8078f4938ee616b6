#include "storage/flush.h"

#include <algorithm>
#include <cerrno>
#include <map>

namespace beck::storage {
namespace {

using FileStep = Status (File::*)();

/// A file that is open takes writes and syncs after its name has gone, and they are lost with it.
Status check_is_in_place(FileSystem& file_system, CachedFile& segment, int64_t min_bytes) {
  const std::string path = segment.path();
  const auto status = file_system.status(path);
  if (status && status->size >= min_bytes) {
    return {};
  }
  if (const auto file = segment.open(); !file && is_retired(file.error())) {
    return {};
  }
  if (!status && !is_missing_file(status.error())) {
    return status.error();
  }
  return Error{ErrorCode::kafka_storage_error,
               path + " has been removed or replaced, and not by the broker",
               std::errc::no_such_file_or_directory};
}

/// Files that the log has given up meanwhile are passed over.
Status on_each_file(const Flush& flush, FileStep step) {
  for (const std::string& path : flush.files) {
    const auto file = flush.file_system->open(path, OpenMode::read);
    BECK_TRY(file ? (**file.*step)() : is_missing_file(file.error()) ? Status() : file.error());
  }
  for (const auto& segment : flush.finished) {
    BECK_TRY(check_is_in_place(*flush.file_system, *segment, 0));
  }
  if (!flush.active) {
    return {};
  }
  const auto file = flush.active->open();
  if (!file) {
    return is_retired(file.error()) ? Status() : file.error();
  }
  BECK_TRY((**file.*step)());
  return check_is_in_place(*flush.file_system, *flush.active, flush.active_bytes);
}

/// A partition's folder may be a link to another disk than its data directory's.
std::optional<uint64_t> device_of(const Flush& flush) {
  const auto status = flush.file_system->status(flush.directory);
  return status ? std::optional(status->device) : std::nullopt;
}

} // namespace

Status Flush::run() const {
  return wait_out_descriptors([this]() -> Status {
    BECK_TRY(on_each_file(*this, &File::sync));
    BECK_TRY(syncs_names ? file_system->sync_directory(directory) : Status());
    return syncs_names ? file_system->sync_directory(parent_of(directory)) : Status();
  });
}

std::vector<Status> run_flushes(std::span<const Flush> flushes) {
  const bool are_many =
      std::cmp_greater(std::ranges::count_if(flushes, &Flush::has_work), max_separate_flushes);
  // Where the sync of a file system fails, each log's own finds out whose the failure is.
  std::map<uint64_t, bool> is_synced;
  std::vector<Status> outcomes;
  outcomes.reserve(flushes.size());
  for (const Flush& flush : flushes) {
    const auto device = are_many && flush.has_work() ? device_of(flush) : std::nullopt;
    if (device && !is_synced.contains(*device)) {
      is_synced[*device] = static_cast<bool>(flush.file_system->sync_everything(flush.directory));
    }
    const auto check = [&] { return on_each_file(flush, &File::check_writeback); };
    outcomes.push_back(device && is_synced[*device] ? wait_out_descriptors(check) : flush.run());
  }
  return outcomes;
}

} // namespace beck::storage
