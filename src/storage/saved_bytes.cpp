#include "storage/saved_bytes.h"

#include "storage/file_names.h"

#include <cerrno>

namespace beck::storage {
namespace {

std::string unused_path(FileSystem& file_system, const std::string& source, int64_t position) {
  constexpr size_t max_partition_name_length = 180;
  const std::string partition_directory = parent_of(source);
  const std::string stem =
      fmt::format("{}/{}.{}.{}", parent_of(partition_directory),
                  file_name_of(partition_directory).substr(0, max_partition_name_length),
                  file_name_of(source), position);
  std::string path = stem + std::string(saved_suffix);
  for (int copy = 2; file_system.exists(path); ++copy) {
    path = fmt::format("{}.{}{}", stem, copy, saved_suffix);
  }
  return path;
}

Status copy_tail(FileSystem& file_system, const File& source, int64_t position,
                 const std::string& path) {
  Bytes chunk(256 * kibibyte, '\0');
  BECK_ASSIGN(const int64_t size, source.size());
  // On a full disk this is tried again and again, so a long copy must not be begun in vain.
  if (size - position > std::ssize(chunk)) {
    BECK_ASSIGN(const DiskSpace space, file_system.space(parent_of(path)));
    if (space.usable_bytes < size - position) {
      return Error{ErrorCode::kafka_storage_error, "there is no space for " + path, ENOSPC};
    }
  }
  BECK_ASSIGN(const auto target, file_system.open(path, OpenMode::replace));
  for (int64_t copied = 0; copied < size - position; copied += std::ssize(chunk)) {
    BECK_ASSIGN(const size_t count, source.read_at(position + copied, chunk));
    BECK_TRY(target->write_at(copied, ByteView(chunk).substr(0, count)));
  }
  BECK_TRY(target->sync());
  return file_system.sync_directory(parent_of(path));
}

} // namespace

Result<std::string> save_tail(FileSystem& file_system, const std::string& segment_path,
                              int64_t position) {
  std::string path = unused_path(file_system, segment_path, position);
  BECK_ASSIGN(const auto source, file_system.open(segment_path, OpenMode::read));
  if (const Status copied = copy_tail(file_system, *source, position, path); !copied) {
    static_cast<void>(file_system.remove(path));
    return copied.error();
  }
  return path;
}

Result<std::string> save_whole(FileSystem& file_system, const std::string& path) {
  std::string new_path = unused_path(file_system, path, 0);
  BECK_TRY(file_system.rename(path, new_path));
  BECK_TRY(file_system.sync_directory(parent_of(new_path)));
  BECK_TRY(file_system.sync_directory(parent_of(path)));
  return new_path;
}

} // namespace beck::storage
