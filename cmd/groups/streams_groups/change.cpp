#include "client/admin/group_offsets.h"
#include "cmd/cli/output.h"
#include "cmd/groups/group_deletion.h"
#include "cmd/groups/offset_deletion.h"
#include "cmd/groups/offset_reset.h"
#include "cmd/groups/selection.h"
#include "cmd/groups/streams_groups/actions.h"

namespace beck::cmd::groups::streams_groups {
namespace {

using client::Partitions;
using client::StreamsGroupDescription;

/// Those of the group's source topics in which it has offsets.
Result<Partitions> input_partitions(client::Admin& admin, const StreamsGroupDescription& group) {
  BECK_ASSIGN(const auto committed, client::fetch_group_offsets(admin, group.id));
  Partitions partitions;
  for (const auto& [name, offset] : committed) {
    if (group.source_topics.contains(name.topic)) {
      partitions.insert(name);
    }
  }
  return partitions;
}

/// It spares any that the application's author has named, since others may depend on those.
std::set<std::string> own_internal_topics(const StreamsGroupDescription& group, Output& output) {
  std::set<std::string> topics;
  for (const std::string& topic : group.internal_topics) {
    if (client::is_named_as_internal(topic, group.id)) {
      topics.insert(topic);
    } else {
      output.notice(fmt::format("kept '{}', which is not named as an internal topic of '{}'", topic,
                                group.id));
    }
  }
  return topics;
}

Result<Partitions> choose_partitions(client::Admin& admin, const std::string& id, Partitions named,
                                     const Arguments& arguments, Output& output) {
  const auto group = client::describe_streams_group(admin, id);
  // As in Kafka's script, the name may be that of an application on the classic protocol.
  const bool needs_topology = arguments.has_any(
      {"all-input-topics", "delete-all-internal-topics", "delete-internal-topic"});
  if (!group && (needs_topology || (group.code() != ErrorCode::group_id_not_found &&
                                    group.code() != ErrorCode::inconsistent_group_protocol))) {
    return group.error();
  }
  BECK_TRY(group ? check_is_inactive(*group) : Status());
  for (const std::string& topic : arguments.values("delete-internal-topic")) {
    if (!group->internal_topics.contains(topic) && !client::is_named_as_internal(topic, id)) {
      return failure(
          "'{}' is not an internal topic of '{}'; 'beck topics delete' deletes any topic", topic,
          id);
    }
  }
  if (arguments.has("all-input-topics")) {
    BECK_ASSIGN(Partitions inputs, input_partitions(admin, *group));
    if (inputs.empty()) {
      output.notice(fmt::format("group '{}' has no offsets to reset", id));
    }
    return inputs;
  }
  BECK_ASSIGN(const auto committed, client::fetch_group_offsets(admin, id));
  for (const TopicPartition& name : named) {
    if (!committed.contains(name)) {
      return failure("group '{}' has no offset in {} to reset; name partitions as TOPIC:0,1, or "
                     "use --all-input-topics",
                     id, name);
    }
  }
  return named;
}

Result<std::set<std::string>> topics_to_delete_after_reset(client::Admin& admin,
                                                           const std::string& id,
                                                           const Arguments& arguments,
                                                           Output& output) {
  if (arguments.has("delete-all-internal-topics")) {
    BECK_ASSIGN(const auto group, client::describe_streams_group(admin, id));
    return own_internal_topics(group, output);
  }
  const std::vector<std::string> named = arguments.values("delete-internal-topic");
  std::set<std::string> topics(named.begin(), named.end());
  TopicScope scope{topics};
  BECK_TRY(scope.expand_all(admin));
  return topics;
}

} // namespace

Status delete_groups(const Arguments& arguments, Output& output) {
  const auto inspect = [&](client::Admin& admin, const std::string& id) -> Result<GroupDeletion> {
    // The request would delete a group of another kind just as well.
    BECK_ASSIGN(const auto group, client::describe_streams_group(admin, id));
    BECK_ASSIGN(const auto committed, client::fetch_group_offsets(admin, id));
    GroupDeletion deletion{std::ssize(committed), !group.members.empty()};
    if (arguments.has("delete-all-internal-topics") && !deletion.has_members) {
      deletion.topics = own_internal_topics(group, output);
    }
    return deletion;
  };
  return delete_each(kind, inspect, arguments, output);
}

Status delete_offsets(const Arguments& arguments, Output& output) {
  BECK_TRY(arguments.needs_one_of("delete-offsets", {"input-topic", "all-input-topics"}));
  const std::set<std::string> groups = named_groups(arguments);
  if (groups.size() != 1) {
    return usage_error("--delete-offsets takes one group");
  }
  const std::string& id = *groups.begin();
  BECK_ASSIGN(auto scope, TopicScope::read(arguments, "input-topic"));
  BECK_ASSIGN(const auto admin, connect(arguments));
  if (arguments.has("all-input-topics")) {
    BECK_ASSIGN(const auto group, client::describe_streams_group(*admin, id));
    scope.whole_topics.clear();
    BECK_ASSIGN(scope.partitions, input_partitions(*admin, group));
  }
  return delete_offsets_in(*admin, id, std::move(scope), arguments, output);
}

Status reset_offsets(const Arguments& arguments, Output& output) {
  BECK_TRY(arguments.needs_one_of("reset-offsets", {"dry-run", "execute"}));
  BECK_TRY(
      arguments.needs_one_of("reset-offsets", {"input-topic", "all-input-topics", "from-file"}));
  return reset_each({kind, "input-topic",
                     [&](client::Admin& admin, const std::string& id, Partitions named) {
                       return choose_partitions(admin, id, std::move(named), arguments, output);
                     },
                     [&](client::Admin& admin, const std::string& id) {
                       return topics_to_delete_after_reset(admin, id, arguments, output);
                     }},
                    arguments, output);
}

} // namespace beck::cmd::groups::streams_groups
