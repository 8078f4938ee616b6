#include "storage/partition_metadata.h"

#include "base/text.h"
#include "storage/file_names.h"

namespace beck::storage {
namespace {

constexpr std::string_view heading = "version: 0\ntopic_id: ";

std::string path_in(const std::string& directory) {
  return fmt::format("{}/{}", directory, partition_metadata_name);
}

} // namespace

Result<Uuid> read_topic_id(FileSystem& file_system, const std::string& directory) {
  const auto contents = file_system.read_file(path_in(directory));
  if (!contents) {
    return is_missing_file(contents.error()) ? Result<Uuid>(Uuid()) : contents.error();
  }
  const std::string_view text = trim(*contents);
  return Uuid::parse(text.substr(text.rfind(' ') + 1)).value_or(Uuid());
}

Status write_topic_id(FileSystem& file_system, const std::string& directory, Uuid topic_id) {
  return file_system.replace_file(path_in(directory), std::string(heading) + topic_id.to_string(),
                                  Durability::cached);
}

} // namespace beck::storage
