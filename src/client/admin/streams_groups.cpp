#include "client/admin/streams_groups.h"

#include "protocol/api/streams_group_describe.h"

#include <re2/re2.h>

namespace beck::client {
namespace {

using Described = protocol::StreamsGroupDescribeResponse::DescribedGroup;
/// By subtopology.
using Inputs = std::map<std::string, std::vector<std::string>>;

Inputs add_topology(const Described& found, StreamsGroupDescription& group) {
  Inputs inputs;
  if (!found.topology || !found.topology->subtopologies) {
    return inputs;
  }
  group.topology_epoch = found.topology->epoch;
  for (const auto& subtopology : *found.topology->subtopologies) {
    std::vector<std::string>& read = inputs[subtopology.subtopology_id] = subtopology.source_topics;
    group.source_topics.insert(read.begin(), read.end());
    for (const auto& topic : subtopology.repartition_source_topics) {
      read.push_back(topic.name);
      group.internal_topics.insert(topic.name);
    }
    for (const auto& topic : subtopology.state_changelog_topics) {
      group.internal_topics.insert(topic.name);
    }
  }
  for (const std::string& name : group.source_topics) {
    group.internal_topics.erase(name);
  }
  return inputs;
}

StreamsGroupDescription description_of(const Described& found) {
  StreamsGroupDescription group{
      {.id = found.group_id,
       .state = spelling_of(found.group_state, streams_group_states).value_or("Unknown"),
       .epoch = found.group_epoch,
       .target_assignment_epoch = found.assignment_epoch}};
  Inputs inputs = add_topology(found, group);
  for (const auto& member : found.members) {
    group.threads[member.member_id] = {member.process_id, member.assignment,
                                       member.target_assignment};
    group.members.push_back({.id = member.member_id,
                             .client_id = member.client_id,
                             .host = member.client_host,
                             .epoch = member.member_epoch,
                             .is_upgraded = !member.is_classic});
    for (const auto& [subtopology, indexes] : member.assignment.active_tasks) {
      for (const std::string& topic : inputs[subtopology]) {
        for (const int32_t index : indexes) {
          group.members.back().assignment.insert({topic, index});
        }
      }
    }
  }
  return group;
}

} // namespace

Result<StreamsGroupDescription> describe_streams_group(Admin& admin, const std::string& group) {
  return admin.retry_for_value([&]() -> Result<StreamsGroupDescription> {
    const protocol::StreamsGroupDescribeRequest request{{group}};
    BECK_ASSIGN(auto response, admin.send(Route::coordinator_of(group), request));
    BECK_ASSIGN(const auto* found, only(response.groups));
    BECK_TRY(check_described(admin, group, "streams", found->error_code, found->error_message));
    StreamsGroupDescription described = description_of(*found);
    BECK_TRY(finish_description(admin, described));
    return described;
  });
}

bool is_named_as_internal(std::string_view topic, const std::string& application) {
  static const RE2 suffix("-(changelog|repartition|subscription-(registration|response)-topic|"
                          "KTABLE-FK-JOIN-SUBSCRIPTION-(REGISTRATION|RESPONSE)-[0-9]+-topic)$");
  return topic.starts_with(application + '-') && RE2::PartialMatch(topic, suffix);
}

} // namespace beck::client
