#include "cmd/records/delete_records/offsets_file.h"

#include "base/file_system.h"
#include "cmd/cli/versioned_json.h"
#include "protocol/topic_name.h"

#include <simdjson.h>

namespace beck::cmd {
namespace {

Result<client::Offsets> parse(ByteView contents) {
  simdjson::dom::parser parser;
  BECK_ASSIGN(const auto file, parse_versioned_json(parser, contents));
  simdjson::dom::array entries;
  if (file["partitions"].get(entries) != simdjson::SUCCESS) {
    return failure(R"(it has no array of "partitions")");
  }
  client::Offsets offsets;
  for (const simdjson::dom::element entry : entries) {
    std::string_view topic;
    int64_t partition = 0;
    int64_t offset = 0;
    if (entry["topic"].get(topic) != simdjson::SUCCESS ||
        entry["partition"].get(partition) != simdjson::SUCCESS ||
        entry["offset"].get(offset) != simdjson::SUCCESS || !std::in_range<int32_t>(partition)) {
      return failure(R"(entry {} needs a "topic", and whole numbers for "partition" and "offset")",
                     offsets.size() + 1);
    }
    BECK_TRY(protocol::check_topic_name(topic));
    const TopicPartition name{std::string(topic), static_cast<int32_t>(partition)};
    if (!offsets.emplace(name, offset).second) {
      return failure("it names {} twice", name);
    }
  }
  return offsets;
}

} // namespace

Result<client::Offsets> read_offsets_file(const std::string& path) {
  BECK_ASSIGN(const Bytes text, local_file_system().read_file(path));
  auto offsets = parse(text);
  return offsets ? std::move(offsets) : offsets.error().within(path);
}

} // namespace beck::cmd
