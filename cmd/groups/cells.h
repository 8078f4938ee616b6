#pragma once

#include "base/json_writer.h"
#include "cmd/cli/table.h"
#include "cmd/groups/lag_notes.h"

// How the tools for groups write a value, in a table and in JSON.

namespace beck::cmd::groups {

constexpr const char* missing = "-";

/// The least width of the columns that hold names.
constexpr size_t name_width = 15;

/// A column of names that gives way in a narrow window.
constexpr Table::Column minor_column(std::string_view title) {
  return {.title = title, .width = name_width, .grows = true, .is_minor = true};
}

template <class Tag, class T> std::optional<int64_t> if_set(Id<Tag, T> id) {
  return id.is_set() ? std::optional<int64_t>(id.value) : std::nullopt;
}

inline std::string cell(std::optional<int64_t> number) {
  return number ? std::to_string(*number) : missing;
}

/// "orders:0,1;payments:2".
inline std::string cell(const client::Partitions& partitions) {
  std::map<std::string, std::vector<int32_t>> by_prefix;
  for (const auto& [topic, index] : partitions) {
    by_prefix[topic + ':'].push_back(index);
  }
  std::string text;
  for (const auto& [prefix, indexes] : by_prefix) {
    text += fmt::format("{}{}{}", text.empty() ? "" : ";", prefix, fmt::join(indexes, ","));
  }
  return text.empty() ? missing : text;
}

inline void write(JsonWriter& json, std::string_view key, std::optional<int64_t> number) {
  number ? json.key(key).number(*number) : json.key(key).null();
}

inline void write(JsonWriter& json, std::string_view key, const client::Partitions& partitions) {
  json.key(key).begin_array();
  for (const auto& [topic, index] : partitions) {
    json.begin_object().key("topic").string(topic).key("partition").number(index).end_object();
  }
  json.end_array();
}

inline void write_identity(JsonWriter& json, const client::MemberDescription* member) {
  if (member == nullptr) {
    json.key("member").null().key("host").null().key("client_id").null();
    return;
  }
  json.key("member").string(member->id).key("host").string(member->host);
  json.key("client_id").string(member->client_id);
}

/// What every kind of group has of a state.
inline void write_state(JsonWriter& json, const client::GroupDescription& group) {
  json.key("group").string(group.id).key("state").string(group.state);
  json.key("members").number(std::ssize(group.members));
  json.key("coordinator").number(group.coordinator.value);
  json.key("coordinator_address").string(group.coordinator_address.to_string());
  write(json, "epoch", group.epoch);
}

inline void write_lag(JsonWriter& json, const std::string& group, const client::PartitionLag& row) {
  json.key("group").string(group).key("topic").string(row.partition.topic);
  write(json, "partition", row.partition.partition);
  write(json, "offset", if_set(row.committed.offset));
  write(json, "leader_epoch", if_set(row.committed.leader_epoch));
  write(json, "end_offset", if_set(row.log_end));
  write(json, "lag", row.lag());
  if (row.backlog) {
    write_lag_notes(json, std::span(&*row.backlog, 1));
  }
  write_identity(json, row.owner);
}

} // namespace beck::cmd::groups
