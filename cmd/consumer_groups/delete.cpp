#include "client/admin/group_offsets.h"
#include "cmd/cli/table.h"
#include "cmd/consumer_groups/any_kind.h"

namespace beck::cmd::consumer_groups {
namespace {

/// A topic that does not exist is there as its partition -1.
using Outcomes = std::map<TopicPartition, ErrorCode>;

void print_table(const Outcomes& outcomes, Output& output) {
  // Kafka's script sorts by the topic and the number run together.
  std::multimap<std::string, std::vector<std::string>> rows;
  for (const auto& [name, code] : outcomes) {
    const std::string index = std::to_string(name.partition);
    rows.insert({name.topic + index,
                 {name.topic, name.partition < 0 ? "-" : index,
                  code == ErrorCode::none ? "Successful" : "Error: " + error_name(code)}});
  }
  Table table({{"TOPIC", name_width, true}, {"PARTITION", 10}, {"STATUS", 15}});
  for (const auto& [order, row] : rows) {
    table.add_row(row);
  }
  output.write("\n");
  table.print(output);
}

void print_json(const std::string& group, const Outcomes& outcomes, Output& output) {
  for (const auto& outcome : outcomes) {
    output.json_line([&](JsonWriter& json) {
      const auto& [name, code] = outcome;
      json.key("group").string(group).key("topic").string(name.topic).key("partition");
      name.partition < 0 ? json.null() : json.number(name.partition);
      json.key("error");
      code == ErrorCode::none ? json.null() : json.string(error_name(code));
    });
  }
}

} // namespace

Status delete_each(const std::set<std::string>& groups, std::string_view kind,
                   const Callback<Status(const std::string&)>& remove, bool as_json,
                   Output& output) {
  Failures failures(output);
  std::string deleted;
  for (const std::string& group : groups) {
    if (!failures.check(remove(group))) {
      continue;
    }
    deleted += fmt::format("{}'{}'", deleted.empty() ? "" : ", ", group);
    if (as_json) {
      output.json_line([&](JsonWriter& json) {
        json.key("group").string(group).key("change").string("deleted");
      });
    }
  }
  if (as_json) {
    return failures.status();
  }
  if (failures.status()) {
    output.line("Deletion of requested {} groups ({}) was successful.", kind, deleted);
  } else if (!deleted.empty()) {
    output.line("\nThese {} groups were deleted successfully: {}{}", kind, deleted,
                kind == "streams" ? "." : "");
  }
  return failures.status();
}

Status delete_groups(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto admin, connect(arguments));
  BECK_ASSIGN(const std::set<std::string> groups, select_groups(*admin, arguments, "consumer"));
  const auto remove = [&](const std::string& group) -> Status {
    BECK_TRY(client::check_is_not_share_group(*admin, group));
    return client::delete_group(*admin, group);
  };
  return delete_each(groups, "consumer", remove, arguments.has("json"), output);
}

Status delete_offsets(const Arguments& arguments, Output& output) {
  const std::set<std::string> groups = named_groups(arguments);
  if (groups.size() != 1 || !arguments.has("topic")) {
    return usage_error("--delete-offsets needs one group and at least one --topic");
  }
  BECK_ASSIGN(TopicScope scope, TopicScope::read(arguments));
  BECK_ASSIGN(const auto admin, connect(arguments));
  return delete_offsets_in(*admin, *groups.begin(), std::move(scope), arguments.has("json"),
                           output);
}

Status delete_offsets_in(client::Admin& admin, const std::string& group, TopicScope scope,
                         bool as_json, Output& output) {
  BECK_TRY(scope.expand(admin));
  BECK_ASSIGN(Outcomes outcomes, client::delete_group_offsets(admin, group, scope.partitions));
  for (const std::string& topic : scope.whole_topics) {
    outcomes[{topic, -1}] = ErrorCode::unknown_topic_or_partition;
  }
  const bool has_succeeded = std::ranges::all_of(
      outcomes, [](const auto& outcome) { return outcome.second == ErrorCode::none; });
  if (as_json) {
    print_json(group, outcomes, output);
  } else {
    if (has_succeeded) {
      output.line("Request succeeded for deleting offsets from group {}.", group);
    }
    print_table(outcomes, output);
  }
  return has_succeeded ? Status() : failure("some offsets of group '{}' were not deleted", group);
}

} // namespace beck::cmd::consumer_groups
