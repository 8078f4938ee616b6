#include "base/file_system.h"

#include <cerrno>

namespace beck {

Status FileRange::read_into(MutableBytes target, Wait wait) const {
  if (length == 0) {
    return {};
  }
  BECK_ASSIGN(const size_t count, file->read_at(position, target, wait));
  if (count != target.size()) {
    return failure(ErrorCode::kafka_storage_error, "a file was cut while it was being read");
  }
  return {};
}

Result<Bytes> FileRange::read() const {
  Bytes bytes(length, '\0');
  BECK_TRY(read_into(bytes));
  return bytes;
}

Result<Bytes> FileSystem::read_file(const std::string& path, int64_t max_bytes) {
  BECK_ASSIGN(const auto file, open(path, OpenMode::read));
  Bytes contents;
  while (std::ssize(contents) <= max_bytes) {
    char chunk[16 * kibibyte];
    BECK_ASSIGN(const size_t count, file->read_at(std::ssize(contents), chunk));
    contents.append(chunk, count);
    if (count < sizeof chunk && std::ssize(contents) <= max_bytes) {
      return contents;
    }
  }
  return failure(ErrorCode::kafka_storage_error, "{} is longer than the limit of {} bytes", path,
                 max_bytes);
}

Status FileSystem::sync_file(const std::string& path) {
  const auto file = open(path, OpenMode::read);
  if (!file) {
    return is_missing_file(file.error()) ? Status() : file.error();
  }
  return (*file)->sync();
}

Status FileSystem::replace_file(const std::string& path, ByteView contents, Durability durability) {
  const std::string temporary = path + ".tmp";
  BECK_ASSIGN(const auto file, open(temporary, OpenMode::replace));
  BECK_TRY(file->write_at(0, contents));
  if (durability == Durability::cached) {
    return rename(temporary, path);
  }
  BECK_TRY(file->sync());
  BECK_TRY(rename(temporary, path));
  return sync_directory(parent_of(path));
}

Status FileSystem::remove_tree(const std::string& path) {
  if (remove(path)) {
    return {};
  }
  BECK_ASSIGN(const auto entries, list(path));
  for (const DirectoryEntry& entry : entries) {
    BECK_TRY(remove_tree(path + '/' + entry.name));
  }
  return remove(path);
}

std::string parent_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) {
    return ".";
  }
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string_view file_name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

bool is_missing_file(const Error& error) {
  return error.system_code == ENOENT;
}

bool would_wait(const Error& error) {
  return error.system_code == EAGAIN;
}

} // namespace beck
