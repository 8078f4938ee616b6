#include "cmd/cluster/partition_files.h"

#include "base/file_system.h"
#include "base/json_writer.h"
#include "cmd/cli/versioned_json.h"
#include "protocol/topic_name.h"

#include <simdjson.h>

namespace beck::cmd {
namespace {

using simdjson::SUCCESS;
using JsonEntry = simdjson::dom::element;
using EntryVisitor = Callback<Status(JsonEntry)>;

constexpr std::string_view any_directory = "any";

Status visit_entries(ByteView contents, std::string_view key, const EntryVisitor& visit) {
  simdjson::dom::parser parser;
  BECK_ASSIGN(const auto file, parse_versioned_json(parser, contents));
  simdjson::dom::array entries;
  if (file[key].get(entries) != SUCCESS || entries.size() == 0) {
    return failure(R"(it needs an array of "{}" that is not empty)", key);
  }
  size_t number = 1;
  for (const JsonEntry entry : entries) {
    if (const Status read = visit(entry); !read) {
      return read.error().within(fmt::format("entry {}", number));
    }
    ++number;
  }
  return {};
}

Status read_entries(const std::string& path, std::string_view key, const EntryVisitor& visit) {
  BECK_ASSIGN(const Bytes contents, local_file_system().read_file(path));
  const Status read = visit_entries(contents, key, visit);
  return read ? read : read.error().within(path);
}

Result<std::string> topic_in(JsonEntry entry) {
  std::string_view topic;
  if (entry["topic"].get(topic) != SUCCESS) {
    return failure(R"(it needs a "topic")");
  }
  BECK_TRY(protocol::check_topic_name(topic));
  return std::string(topic);
}

std::optional<int32_t> as_index(simdjson::simdjson_result<JsonEntry> value) {
  int64_t number = 0;
  const bool fits = value.get(number) == SUCCESS && number >= 0 && number <= INT32_MAX;
  return fits ? std::optional(static_cast<int32_t>(number)) : std::nullopt;
}

Result<TopicPartition> partition_in(JsonEntry entry) {
  BECK_ASSIGN(std::string topic, topic_in(entry));
  const auto index = as_index(entry["partition"]);
  if (!index) {
    return failure(R"(it needs a "partition", a whole number from 0 up)");
  }
  return TopicPartition{std::move(topic), *index};
}

Result<client::Replicas> replicas_in(JsonEntry entry) {
  simdjson::dom::array listed;
  if (entry["replicas"].get(listed) != SUCCESS || listed.size() == 0) {
    return failure(R"(it needs an array of "replicas" that is not empty)");
  }
  client::Replicas replicas;
  for (JsonEntry item : listed) {
    const auto id = as_index(JsonEntry(item));
    if (!id) {
      return failure(R"(its "replicas" must be brokers' ids)");
    }
    if (std::ranges::count(replicas, NodeId(*id)) > 0) {
      return failure(R"(its "replicas" have broker {} twice)", *id);
    }
    replicas.emplace_back(*id);
  }
  return replicas;
}

Status add_entry(ReassignmentFile& file, JsonEntry entry) {
  BECK_ASSIGN(const TopicPartition partition, partition_in(entry));
  BECK_ASSIGN(const client::Replicas replicas, replicas_in(entry));
  if (!file.replicas.emplace(partition, replicas).second) {
    return failure("{} is there twice", partition);
  }
  simdjson::dom::array paths;
  const auto error = entry["log_dirs"].get(paths);
  for (size_t i = 0; error != simdjson::NO_SUCH_FIELD && i < replicas.size(); ++i) {
    std::string_view path;
    if (error != SUCCESS || paths.size() != replicas.size() || paths.at(i).get(path) != SUCCESS) {
      return failure(R"(its "log_dirs" must have a path, or "any", for each replica)");
    }
    if (path != any_directory) {
      file.directories[{replicas[i], partition}] = path;
    }
  }
  return {};
}

} // namespace

Result<std::set<std::string>> read_topics_file(const std::string& path) {
  std::set<std::string> topics;
  BECK_TRY(read_entries(path, "topics", [&](JsonEntry entry) -> Status {
    BECK_ASSIGN(const std::string topic, topic_in(entry));
    return topics.insert(topic).second ? Status() : failure("{} is there twice", topic);
  }));
  return topics;
}

Result<std::set<TopicPartition>> read_partitions_file(const std::string& path) {
  std::set<TopicPartition> partitions;
  BECK_TRY(read_entries(path, "partitions", [&](JsonEntry entry) -> Status {
    BECK_ASSIGN(const TopicPartition partition, partition_in(entry));
    return partitions.insert(partition).second ? Status() : failure("{} is there twice", partition);
  }));
  return partitions;
}

Result<ReassignmentFile> ReassignmentFile::read(const std::string& path) {
  ReassignmentFile file;
  BECK_TRY(
      read_entries(path, "partitions", [&](JsonEntry entry) { return add_entry(file, entry); }));
  return file;
}

std::string ReassignmentFile::to_json() const {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("version").number(1).key("partitions").begin_array();
  for (const auto& [name, brokers] : replicas) {
    json.begin_object().key("topic").string(name.topic).key("partition").number(name.partition);
    json.key("replicas").begin_array();
    for (const NodeId broker : brokers) {
      json.number(broker.value);
    }
    json.end_array().key("log_dirs").begin_array();
    for (const NodeId broker : brokers) {
      const auto found = directories.find({broker, name});
      json.string(found == directories.end() ? any_directory : found->second);
    }
    json.end_array().end_object();
  }
  json.end_array().end_object();
  return text;
}

} // namespace beck::cmd
