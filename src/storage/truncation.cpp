#include "storage/truncation.h"

#include "base/logging.h"
#include "storage/file_names.h"
#include "storage/segment_files.h"

#include <algorithm>

namespace beck::storage {
namespace {

Status remove_newest_first(FileSystem& file_system, const std::string& directory,
                           std::span<const Segment> segments) {
  for (auto segment = segments.rbegin(); segment != segments.rend(); ++segment) {
    BECK_TRY(remove_segment(file_system, directory, segment->base_offset()));
  }
  return {};
}

} // namespace

Status truncate_files(FileSystem& file_system, const std::string& directory,
                      std::span<const Segment> segments, int64_t position) {
  BECK_TRY(remove_newest_first(file_system, directory, segments.subspan(1)));
  BECK_ASSIGN(const auto file,
              file_system.open(segments.front().log_file()->path(),
                               position == 0 ? OpenMode::write : OpenMode::update));
  BECK_TRY(file->truncate(position));
  return file->sync();
}

Status remove_log_files(FileSystem& file_system, const std::string& directory,
                        std::span<const Segment> segments) {
  BECK_TRY(remove_newest_first(file_system, directory, segments));
  BECK_ASSIGN(const auto entries, file_system.list(directory));
  for (const DirectoryEntry& entry : entries) {
    if (entry.name.ends_with(snapshot_suffix) || entry.name == leader_epochs_name) {
      BECK_TRY(file_system.remove(directory + '/' + entry.name));
    }
  }
  return file_system.sync_directory(directory);
}

Result<std::optional<Offset>> detach_tail(FileSystem& file_system, const std::string& directory,
                                          std::span<const Segment> segments, Offset from,
                                          std::optional<TruncationReason> cut) {
  std::optional<Offset> oldest_removed;
  for (auto segment = segments.rbegin(); segment != segments.rend(); ++segment) {
    if (segment->next_offset() <= from) {
      continue;
    }
    const Offset first = std::max(from, segment->base_offset());
    const Offset last = segment->next_offset() - 1;
    BECK_ASSIGN(const int64_t position, segment->position_of(from));
    if (position == 0) {
      oldest_removed = segment->base_offset();
      segment->retire();
    }
    if (cut && segment->size() > 0) {
      BECK_ASSIGN(const std::string path,
                  save_cut(file_system, segment->log_file()->path(), position, first, last, *cut));
      log_warning(
          "cutting the offsets {} to {} from {}, {}; they are kept in {}; see 'beck verify'", first,
          last, directory, cause_of(*cut), path);
    } else if (position == 0) {
      BECK_TRY(remove_segment(file_system, directory, segment->base_offset()));
    }
  }
  return oldest_removed;
}

} // namespace beck::storage
