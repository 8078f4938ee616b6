#include "client/admin/group_offsets.h"
#include "cmd/groups/consumer_groups/actions.h"
#include "cmd/groups/group_deletion.h"
#include "cmd/groups/offset_deletion.h"
#include "cmd/groups/offset_reset.h"
#include "cmd/groups/selection.h"

namespace beck::cmd::groups::consumer_groups {
namespace {

/// Kafka's script takes a streams group or a group of Connect workers too.
Result<GroupDeletion> inspect_consumer_group(client::Admin& admin, const std::string& id) {
  BECK_TRY(client::check_is_not_share_group(admin, id));
  const auto group = client::describe_group(admin, id);
  if (group.code() == ErrorCode::group_id_not_found || client::is_transient(group.code())) {
    return group.error();
  }
  BECK_ASSIGN(const auto committed, client::fetch_group_offsets(admin, id));
  return GroupDeletion{std::ssize(committed), group && !group->members.empty()};
}

/// A group that does not exist is made by the reset. As in Kafka's script, a streams group will do
/// too, and it is for the broker to refuse one that has members.
Result<client::Partitions> choose_partitions(client::Admin& admin, const std::string& id,
                                             client::Partitions named, const Arguments& arguments) {
  if (const auto group = client::describe_group(admin, id)) {
    BECK_TRY(check_is_inactive(*group));
  } else if (group.code() != ErrorCode::group_id_not_found &&
             group.code() != ErrorCode::inconsistent_group_protocol) {
    return group.error();
  }
  if (!arguments.has("all-topics")) {
    return named;
  }
  BECK_ASSIGN(const auto committed, client::fetch_group_offsets(admin, id));
  client::Partitions partitions;
  for (const auto& [name, offset] : committed) {
    partitions.insert(name);
  }
  return partitions;
}

} // namespace

Status delete_groups(const Arguments& arguments, Output& output) {
  return delete_each("consumer", inspect_consumer_group, arguments, output);
}

Status delete_offsets(const Arguments& arguments, Output& output) {
  const std::set<std::string> groups = named_groups(arguments);
  if (groups.size() != 1 || !arguments.has("topic")) {
    return usage_error("--delete-offsets needs one group and at least one --topic");
  }
  BECK_ASSIGN(TopicScope scope, TopicScope::read(arguments));
  BECK_ASSIGN(const auto admin, connect(arguments));
  return delete_offsets_in(*admin, *groups.begin(), std::move(scope), arguments, output);
}

Status reset_offsets(const Arguments& arguments, Output& output) {
  BECK_TRY(arguments.needs_one_of("reset-offsets", {"topic", "all-topics", "from-file"}));
  return reset_each({"consumer", "topic",
                     [&](client::Admin& admin, const std::string& id, client::Partitions named) {
                       return choose_partitions(admin, id, std::move(named), arguments);
                     }},
                    arguments, output);
}

} // namespace beck::cmd::groups::consumer_groups
