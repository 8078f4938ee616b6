#include "storage/flush.h"

#include <algorithm>
#include <cerrno>

namespace beck::storage {
namespace {

using FileStep = Status (File::*)();

/// A file that is open takes writes and syncs after its name has gone, and they are lost with it.
Status check_is_in_place(const Flush& flush) {
  const std::string path = flush.active->path();
  const auto status = flush.file_system->status(path);
  if (status && status->size >= flush.active_bytes) {
    return {};
  }
  if (const auto file = flush.active->open(); !file && is_retired(file.error())) {
    return {};
  }
  if (!status && !is_missing_file(status.error())) {
    return status.error();
  }
  return Error{ErrorCode::kafka_storage_error,
               path + " has been removed or replaced, and not by the broker", ENOENT};
}

/// Files that the log has given up meanwhile are passed over.
Status on_each_file(const Flush& flush, FileStep step) {
  for (const std::string& path : flush.files) {
    const auto file = flush.file_system->open(path, OpenMode::read);
    BECK_TRY(file ? (**file.*step)() : is_missing_file(file.error()) ? Status() : file.error());
  }
  if (!flush.active) {
    return {};
  }
  const auto file = flush.active->open();
  if (!file) {
    return is_retired(file.error()) ? Status() : file.error();
  }
  BECK_TRY((**file.*step)());
  return check_is_in_place(flush);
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
  // By data directory. Where that sync fails, each log's own finds out whose the failure is.
  std::map<std::string, bool> is_synced;
  std::vector<Status> outcomes;
  outcomes.reserve(flushes.size());
  for (const Flush& flush : flushes) {
    const auto [parent, is_new] = is_synced.try_emplace(parent_of(flush.directory), false);
    if (is_new && are_many) {
      parent->second = static_cast<bool>(flush.file_system->sync_everything(parent->first));
    }
    outcomes.push_back(parent->second ? wait_out_descriptors([&] {
      return on_each_file(flush, &File::check_writeback);
    })
                                      : flush.run());
  }
  return outcomes;
}

} // namespace beck::storage
