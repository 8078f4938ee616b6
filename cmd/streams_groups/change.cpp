#include "cmd/streams_groups/actions.h"

namespace beck::cmd::streams_groups {
namespace {

using client::Partitions;
using client::StreamsGroupDescription;
using consumer_groups::connect;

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
/// Returns whether the group has any others.
Result<bool> delete_internal_topics(client::Admin& admin, const StreamsGroupDescription& group,
                                    Output& output) {
  bool has_any = false;
  for (const std::string& topic : group.internal_topics) {
    if (!client::is_named_as_internal(topic, group.id)) {
      output.notice(fmt::format("kept '{}', which is not named as an internal topic of '{}'", topic,
                                group.id));
      continue;
    }
    has_any = true;
    if (const Status deleted = client::delete_topic(admin, topic);
        deleted.code() != ErrorCode::unknown_topic_or_partition) {
      BECK_TRY(deleted);
      output.notice(fmt::format("deleted topic '{}'", topic));
    }
  }
  return has_any;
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
  BECK_TRY(group ? consumer_groups::check_is_inactive(*group) : Status());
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

Status delete_topics_after_reset(client::Admin& admin, const std::string& id,
                                 const Arguments& arguments, Output& output) {
  if (arguments.has("delete-all-internal-topics")) {
    BECK_ASSIGN(const auto group, client::describe_streams_group(admin, id));
    BECK_TRY(delete_internal_topics(admin, group, output));
    return {};
  }
  for (const std::string& topic : arguments.values("delete-internal-topic")) {
    BECK_TRY(client::delete_topic(admin, topic));
    output.notice(fmt::format("deleted topic '{}'", topic));
  }
  return {};
}

} // namespace

Status delete_groups(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto admin, connect(arguments));
  BECK_ASSIGN(const auto groups, consumer_groups::select_groups(*admin, arguments, kind));
  std::vector<StreamsGroupDescription> deleted;
  const auto remove = [&](const std::string& id) -> Status {
    // The request would delete a group of another kind just as well.
    BECK_ASSIGN(auto group, client::describe_streams_group(*admin, id));
    BECK_TRY(client::delete_group(*admin, id));
    deleted.push_back(std::move(group));
    return {};
  };
  const bool as_json = arguments.has("json");
  Status outcome = consumer_groups::delete_each(groups, kind, remove, as_json, output);
  if (!arguments.has("delete-all-internal-topics")) {
    return outcome;
  }
  Failures failures(output);
  std::vector<std::string> cleared;
  for (const StreamsGroupDescription& group : deleted) {
    if (const auto had_any = delete_internal_topics(*admin, group, output);
        failures.check(had_any) && *had_any) {
      cleared.push_back(group.id);
    }
  }
  BECK_TRY(failures.status());
  if (!cleared.empty() && !as_json) {
    output.line(
        "Deletion of associated internal topics of the streams groups ('{}') was successful.",
        fmt::join(cleared, "', '"));
  }
  return outcome;
}

Status delete_offsets(const Arguments& arguments, Output& output) {
  BECK_TRY(arguments.needs_one_of("delete-offsets", {"input-topic", "all-input-topics"}));
  const std::set<std::string> groups = consumer_groups::named_groups(arguments);
  if (groups.size() != 1) {
    return usage_error("--delete-offsets takes one group");
  }
  const std::string& id = *groups.begin();
  BECK_ASSIGN(auto scope, consumer_groups::TopicScope::read(arguments, "input-topic"));
  BECK_ASSIGN(const auto admin, connect(arguments));
  if (arguments.has("all-input-topics")) {
    BECK_ASSIGN(const auto group, client::describe_streams_group(*admin, id));
    scope.whole_topics.clear();
    BECK_ASSIGN(scope.partitions, input_partitions(*admin, group));
  }
  return consumer_groups::delete_offsets_in(*admin, id, std::move(scope), arguments.has("json"),
                                            output);
}

Status reset_offsets(const Arguments& arguments, Output& output) {
  BECK_TRY(arguments.needs_one_of("reset-offsets", {"dry-run", "execute"}));
  BECK_TRY(
      arguments.needs_one_of("reset-offsets", {"input-topic", "all-input-topics", "from-file"}));
  return consumer_groups::reset_each(
      {kind, "input-topic",
       [&](client::Admin& admin, const std::string& id, Partitions named) {
         return choose_partitions(admin, id, std::move(named), arguments, output);
       },
       [&](client::Admin& admin, const std::string& id) {
         return delete_topics_after_reset(admin, id, arguments, output);
       }},
      arguments, output);
}

} // namespace beck::cmd::streams_groups
