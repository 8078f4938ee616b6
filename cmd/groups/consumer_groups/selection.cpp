#include "client/admin/partition_filter.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/groups/consumer_groups/actions.h"

namespace beck::cmd::consumer_groups {

std::optional<std::set<std::string_view>> parse_choices(std::string_view text,
                                                        std::span<const std::string_view> names) {
  std::set<std::string_view> choices;
  for (const std::string& item : split_list(text)) {
    const auto name = client::spelling_of(item, names);
    if (!name) {
      return std::nullopt;
    }
    choices.insert(*name);
  }
  return choices;
}

Result<std::unique_ptr<client::Admin>> connect(const Arguments& arguments) {
  BECK_ASSIGN(const auto timeout_ms, arguments.number<int32_t>("timeout", 1));
  Properties overrides;
  if (timeout_ms) {
    overrides["default.api.timeout.ms"] = std::to_string(*timeout_ms);
    overrides["request.timeout.ms"] = std::to_string(*timeout_ms);
  }
  return connect_admin(arguments, overrides);
}

std::set<std::string> named_groups(const Arguments& arguments) {
  const std::vector<std::string> flagged = arguments.values("group");
  std::set<std::string> groups(flagged.begin(), flagged.end());
  groups.insert(arguments.operands().begin(), arguments.operands().end());
  return groups;
}

Result<TopicScope> TopicScope::read(const Arguments& arguments, std::string_view flag) {
  TopicScope scope;
  for (const std::string& text : arguments.values(flag)) {
    const size_t colon = text.find(':');
    if (colon == std::string::npos) {
      scope.whole_topics.insert(text);
      continue;
    }
    const auto indexes = client::parse_partition_list(text.substr(colon + 1));
    if (!indexes || indexes->empty()) {
      return usage_error("--{} takes TOPIC or TOPIC:0,1,2, not '{}'", flag, text);
    }
    for (const int32_t index : *indexes) {
      scope.partitions.insert({text.substr(0, colon), index});
    }
  }
  return scope;
}

Status TopicScope::expand(client::Admin& admin) {
  BECK_ASSIGN(const client::Topics topics, client::list_topics(admin, whole_topics));
  for (const auto& [name, topic] : topics) {
    whole_topics.erase(name);
    for (const client::PartitionDescription& partition : topic.partitions) {
      partitions.insert({name, partition.index});
    }
  }
  return {};
}

Status TopicScope::expand_all(client::Admin& admin) {
  BECK_TRY(expand(admin));
  if (!whole_topics.empty()) {
    BECK_ASSIGN(const client::Topics topics, client::list_topics(admin));
    return client::missing_topic(*whole_topics.begin(), topics);
  }
  return {};
}

} // namespace beck::cmd::consumer_groups
