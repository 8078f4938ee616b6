#include "cmd/groups/offset_deletion.h"

#include "client/admin/group_offsets.h"
#include "cmd/cli/destruction.h"
#include "cmd/cli/output.h"
#include "cmd/cli/table.h"
#include "cmd/groups/cells.h"
#include "cmd/groups/losses.h"

namespace beck::cmd::groups {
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

Status delete_offsets_in(client::Admin& admin, const std::string& group, TopicScope scope,
                         const Arguments& arguments, Output& output) {
  BECK_TRY(scope.expand(admin));
  BECK_ASSIGN(const auto destruction, Destruction::begin(admin, arguments, output));
  BECK_ASSIGN(const auto committed, client::fetch_group_offsets(admin, group));
  client::Offsets lost = offsets_in(committed);
  std::erase_if(lost, [&](const auto& each) { return !scope.partitions.contains(each.first); });
  BECK_ASSIGN(const bool goes_ahead, destruction.confirm(losses_of_offsets(group, lost)));
  if (!goes_ahead) {
    return scope.expand_all(admin);
  }
  BECK_ASSIGN(Outcomes outcomes, client::delete_group_offsets(admin, group, scope.partitions));
  std::erase_if(lost, [&](const auto& each) { return outcomes[each.first] != ErrorCode::none; });
  destruction.report(losses_of_offsets(group, lost));
  for (const std::string& topic : scope.whole_topics) {
    outcomes[{topic, -1}] = ErrorCode::unknown_topic_or_partition;
  }
  const bool has_succeeded = std::ranges::all_of(
      outcomes, [](const auto& outcome) { return outcome.second == ErrorCode::none; });
  if (arguments.has("json")) {
    print_json(group, outcomes, output);
  } else {
    if (has_succeeded) {
      output.line("Request succeeded for deleting offsets from group {}.", group);
    }
    print_table(outcomes, output);
  }
  return has_succeeded ? Status() : failure("some offsets of group '{}' were not deleted", group);
}

} // namespace beck::cmd::groups
