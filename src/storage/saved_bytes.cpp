#include "storage/saved_bytes.h"

#include "storage/file_names.h"

namespace beck::storage {

Result<std::string> save_tail(FileSystem& file_system, const std::string& segment_path,
                              int64_t position) {
  constexpr size_t max_partition_name_length = 180;
  const std::string partition_directory = parent_of(segment_path);
  const std::string data_directory = parent_of(partition_directory);
  const std::string stem =
      fmt::format("{}/{}.{}.{}", data_directory,
                  file_name_of(partition_directory).substr(0, max_partition_name_length),
                  file_name_of(segment_path), position);
  std::string path = stem + std::string(saved_suffix);
  for (int copy = 2; file_system.exists(path); ++copy) {
    path = fmt::format("{}.{}{}", stem, copy, saved_suffix);
  }

  BECK_ASSIGN(const auto source, file_system.open(segment_path, OpenMode::read));
  BECK_ASSIGN(const auto target, file_system.open(path, OpenMode::replace));
  Bytes chunk(256 * kibibyte, '\0');
  for (int64_t copied = 0;; copied += std::ssize(chunk)) {
    BECK_ASSIGN(const size_t count, source->read_at(position + copied, chunk));
    BECK_TRY(target->write_at(copied, ByteView(chunk).substr(0, count)));
    if (count < chunk.size()) {
      break;
    }
  }
  BECK_TRY(target->sync());
  BECK_TRY(file_system.sync_directory(data_directory));
  return path;
}

} // namespace beck::storage
