#include "storage/saved_bytes.h"

#include "base/text.h"
#include "storage/file_names.h"

#include <algorithm>
#include <array>
#include <cerrno>

namespace beck::storage {
namespace {

constexpr std::array<std::string_view, 4> cut_words = {"committed", "unconfirmed", "unclean",
                                                       "refetched"};

/// "PARTITION.WHAT.beck-saved" beside the directory of `source`, with a number if that is taken.
std::string unused_path(FileSystem& file_system, const std::string& source, std::string_view what) {
  constexpr size_t max_partition_name_length = 180;
  const std::string partition_directory = parent_of(source);
  const std::string stem =
      fmt::format("{}/{}.{}", parent_of(partition_directory),
                  file_name_of(partition_directory).substr(0, max_partition_name_length), what);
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
      return Error{ErrorCode::kafka_storage_error, "there is no space for " + path,
                   std::errc::no_space_on_device};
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

Result<std::string> copy_as(FileSystem& file_system, const std::string& segment_path,
                            int64_t position, std::string_view what) {
  std::string path = unused_path(file_system, segment_path, what);
  BECK_ASSIGN(const auto source, file_system.open(segment_path, OpenMode::read));
  if (const Status copied = copy_tail(file_system, *source, position, path); !copied) {
    static_cast<void>(file_system.remove(path));
    return copied.error();
  }
  return path;
}

Result<std::string> move_as(FileSystem& file_system, const std::string& path,
                            std::string_view what) {
  std::string new_path = unused_path(file_system, path, what);
  BECK_TRY(file_system.rename(path, new_path));
  BECK_TRY(file_system.sync_directory(parent_of(new_path)));
  BECK_TRY(file_system.sync_directory(parent_of(path)));
  return new_path;
}

} // namespace

std::string_view cause_of(TruncationReason cut) {
  constexpr std::string_view causes[] = {
      "as its leader lacks them, although they were committed",
      "as its leader lacks them; they were acknowledged only if that leader has lost records",
      "as its leader was elected uncleanly and lacks them; they may have been committed",
      "to fetch them again together with a missing segment"};
  return causes[static_cast<size_t>(cut)];
}

std::optional<SavedBatchesName> SavedBatchesName::parse(std::string_view name) {
  if (!name.ends_with(saved_suffix)) {
    return std::nullopt;
  }
  std::vector<std::string_view> parts = split(name.substr(0, name.rfind('.')), '.');
  if (parse_number<int32_t>(parts.back())) {
    parts.pop_back();
  }
  if (parts.size() < 3) {
    return std::nullopt;
  }
  const auto* const word = std::ranges::find(cut_words, parts.back());
  const std::string_view range = parts[parts.size() - 2];
  const std::vector<std::string_view> ends = split(range, '-');
  const auto first = parse_number<int64_t>(ends.front());
  const auto last = parse_number<int64_t>(ends.back());
  if (word == cut_words.end() || ends.size() != 2 || !first || !last) {
    return std::nullopt;
  }
  return SavedBatchesName{.partition = std::string(name.data(), range.data() - 1),
                          .first = Offset(*first),
                          .last = Offset(*last),
                          .cut = static_cast<TruncationReason>(word - cut_words.begin())};
}

Result<std::string> save_tail(FileSystem& file_system, const std::string& segment_path,
                              int64_t position) {
  return copy_as(file_system, segment_path, position,
                 fmt::format("{}.{}", file_name_of(segment_path), position));
}

Result<std::string> save_whole(FileSystem& file_system, const std::string& path) {
  return move_as(file_system, path, fmt::format("{}.0", file_name_of(path)));
}

Result<std::string> save_cut(FileSystem& file_system, const std::string& segment_path,
                             int64_t position, Offset first, Offset last, TruncationReason cut) {
  const std::string what =
      fmt::format("{}-{}.{}", first, last, cut_words[static_cast<size_t>(cut)]);
  if (position > 0) {
    return copy_as(file_system, segment_path, position, what);
  }
  BECK_TRY(file_system.sync_file(segment_path));
  return move_as(file_system, segment_path, what);
}

} // namespace beck::storage
