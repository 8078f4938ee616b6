#include "storage/partition_metadata.h"

#include "base/text.h"
#include "storage/file_names.h"

namespace beck::storage {
namespace {

constexpr std::string_view partition_metadata_heading = "version: 0\ntopic_id: ";

std::string partition_metadata_path(const std::string& directory) {
  return fmt::format("{}/{}", directory, partition_metadata_name);
}

} // namespace

Result<Uuid> read_topic_id(FileSystem& file_system, const std::string& directory) {
  const auto contents = file_system.read_file(partition_metadata_path(directory));
  if (!contents) {
    return is_missing_file(contents.error()) ? Result<Uuid>(Uuid()) : contents.error();
  }
  const std::string_view text = trim(*contents);
  return Uuid::parse(text.substr(text.rfind(' ') + 1)).value_or(Uuid());
}

Status write_topic_id(FileSystem& file_system, const std::string& directory, Uuid topic_id) {
  return file_system.replace_file(partition_metadata_path(directory),
                                  std::string(partition_metadata_heading) + topic_id.to_string(),
                                  Durability::cached);
}

} // namespace beck::storage
