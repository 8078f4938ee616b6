#include "inspect/check/backup_editor.h"

#include "storage/file_names.h"
#include "storage/saved_bytes.h"

#include <algorithm>

namespace beck::inspect {

bool BackupEditor::is_at_top(const std::string& path) const {
  return std::ranges::count(survey_.directories, parent_of(path), &Directory::path) > 0;
}

Status BackupEditor::save_copy(const std::string& path) {
  if (!is_at_top(path)) {
    BECK_ASSIGN(const std::string saved, storage::save_tail(files_, path, 0));
    on_saved_(saved);
    return {};
  }
  std::string saved = path + std::string(storage::saved_suffix);
  for (int copy = 2; files_.exists(saved); ++copy) {
    saved = fmt::format("{}.{}{}", path, copy, storage::saved_suffix);
  }
  BECK_ASSIGN(const Bytes contents, files_.read_file(path));
  BECK_TRY(files_.replace_file(saved, contents, Durability::synced));
  on_saved_(saved);
  return {};
}

Status BackupEditor::remove(const std::string& path) {
  const auto status = files_.status(path);
  if (!status) {
    return is_missing_file(status.error()) ? Status() : status.error();
  }
  if (status->size > 0 && !is_at_top(path)) {
    BECK_ASSIGN(const std::string saved, storage::save_whole(files_, path));
    on_saved_(saved);
    return {};
  }
  BECK_TRY(status->size > 0 ? save_copy(path) : Status());
  BECK_TRY(files_.remove(path));
  return files_.sync_directory(parent_of(path));
}

Status BackupEditor::replace(const std::string& path, ByteView contents) {
  const auto old = files_.read_file(path);
  if (old ? *old == contents : contents.empty()) {
    return {};
  }
  BECK_TRY(old && !old->empty() ? save_copy(path) : Status());
  return files_.replace_file(path, contents, Durability::synced);
}

Status BackupEditor::truncate(const std::string& path, int64_t position) {
  BECK_ASSIGN(const auto file, files_.open(path, OpenMode::write));
  BECK_ASSIGN(const int64_t size, file->size());
  if (size > position) {
    BECK_ASSIGN(const std::string saved, storage::save_tail(files_, path, position));
    on_saved_(saved);
    BECK_TRY(file->truncate(position));
  }
  return file->sync();
}

} // namespace beck::inspect
