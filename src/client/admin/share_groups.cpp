#include "client/admin/share_groups.h"

#include "protocol/api/alter_share_group_offsets.h"
#include "protocol/api/delete_share_group_offsets.h"
#include "protocol/api/share_group_describe.h"

namespace beck::client {

Result<GroupDescription> describe_share_group(Admin& admin, const std::string& group) {
  return admin.retry_for_value([&]() -> Result<GroupDescription> {
    const protocol::ShareGroupDescribeRequest request{{group}};
    BECK_ASSIGN(auto response, admin.send(Route::coordinator_of(group), request));
    BECK_ASSIGN(const auto* found, only(response.groups));
    BECK_TRY(check_described(admin, group, "share", found->error_code, found->error_message));
    GroupDescription described{
        .id = group,
        .state = spelling_of(found->group_state, share_group_states).value_or("Unknown"),
        .assignor = found->assignor_name,
        .epoch = found->group_epoch,
        .target_assignment_epoch = found->assignment_epoch};
    for (const auto& member : found->members) {
      described.members.push_back({.id = member.member_id,
                                   .client_id = member.client_id,
                                   .host = member.client_host,
                                   .epoch = member.member_epoch});
      for (const auto& topic : member.assignment.topic_partitions) {
        for (const int32_t index : topic.partitions) {
          described.members.back().assignment.insert({topic.topic_name, index});
        }
      }
    }
    BECK_TRY(finish_description(admin, described));
    return described;
  });
}

Result<ShareOffsets> fetch_share_offsets(Admin& admin, const std::string& group) {
  const protocol::DescribeShareGroupOffsetsRequest request{{{group, std::nullopt}}};
  ShareOffsets offsets;
  BECK_TRY(admin.call(Route::coordinator_of(group), request, [&](auto& response) -> Status {
    BECK_ASSIGN(offsets, share_offsets_in(std::move(response), group));
    return {};
  }));
  return offsets;
}

Status alter_share_offsets(Admin& admin, const std::string& group, const Offsets& offsets) {
  protocol::AlterShareGroupOffsetsRequest request{group};
  for (const auto& [name, offset] : offsets) {
    if (request.topics.empty() || request.topics.back().topic_name != name.topic) {
      request.topics.push_back({name.topic});
    }
    request.topics.back().partitions.push_back({name.partition, offset});
  }
  const std::string what = fmt::format("cannot reset the offsets of share group '{}'", group);
  return admin.call(Route::coordinator_of(group), request, [&](const auto& response) -> Status {
    BECK_TRY(check(response.error_code, what, response.error_message));
    for (const auto& topic : response.responses) {
      for (const auto& partition : topic.partitions) {
        BECK_TRY(
            check(partition.error_code,
                  fmt::format("{} in {}-{}", what, topic.topic_name, partition.partition_index),
                  partition.error_message));
      }
    }
    return {};
  });
}

Result<std::map<std::string, Status>> delete_share_offsets(Admin& admin, const std::string& group,
                                                           const std::set<std::string>& topics) {
  protocol::DeleteShareGroupOffsetsRequest request{group};
  std::map<std::string, Status> outcomes;
  for (const std::string& topic : topics) {
    request.topics.push_back({topic});
    outcomes[topic] = failure("the broker's answer left the topic out");
  }
  BECK_TRY(admin.call(Route::coordinator_of(group), request, [&](const auto& response) {
    for (const auto& topic : response.responses) {
      const ErrorCode code = topic.error_code;
      outcomes[topic.topic_name] =
          code == ErrorCode::none ? Status()
                                  : Error{code, topic.error_message.value_or(error_name(code))};
    }
    return check(response.error_code,
                 fmt::format("cannot delete offsets of share group '{}'", group),
                 response.error_message);
  }));
  return outcomes;
}

} // namespace beck::client
