#include "broker/authorization.h"
#include "broker/share/services.h"
#include "protocol/api/alter_share_group_offsets.h"
#include "protocol/api/delete_share_group_offsets.h"
#include "protocol/api/describe_share_group_offsets.h"
#include "protocol/api/share_acknowledge.h"
#include "protocol/api/share_fetch.h"

#include <algorithm>

// What a share group's records and offsets need.

namespace beck::broker {

using namespace protocol;

namespace {

template <class Request> Refusal<Request> guard_delivery(ShareCall<Request>& call) {
  const Status allowed =
      call.access.check(Operation::read, ResourceType::group, call.request.group_id.value_or(""));
  if (!allowed) {
    return refuse_unless(call, allowed);
  }
  const auto image = call.services.view()->image;
  filter_authorized(
      call, call.request.topics,
      [&](const ShareTopic& topic) {
        return check_topic_id(call.access, *image, Operation::read, topic.topic_id);
      },
      [](auto& response, const ShareTopic& topic, const Error& error) {
        if (response.error_code != ErrorCode::none) {
          return;
        }
        std::erase_if(response.responses,
                      [&](const auto& each) { return each.topic_id == topic.topic_id; });
        response.responses.push_back({topic.topic_id});
        auto& answer = response.responses.back();
        refuse_partitions(answer, topic.partitions, error);
        if constexpr (std::same_as<Request, ShareFetchRequest>) {
          for (size_t i = 0; i < topic.partitions.size(); ++i) {
            const bool acknowledges = !topic.partitions[i].acknowledgement_batches.empty();
            answer.partitions[i].acknowledge_error_code =
                acknowledges ? error.code : ErrorCode::none;
          }
        }
      });
  return std::nullopt;
}

} // namespace

template <> Refusal<ShareFetchRequest> guard(ShareCall<ShareFetchRequest>& call) {
  return guard_delivery(call);
}

template <> Refusal<ShareAcknowledgeRequest> guard(ShareCall<ShareAcknowledgeRequest>& call) {
  return guard_delivery(call);
}

template <>
Refusal<DescribeShareGroupOffsetsRequest> guard(ShareCall<DescribeShareGroupOffsetsRequest>& call) {
  std::map<std::string, bool> were_named;
  for (const auto& group : call.request.groups) {
    were_named.emplace(group.group_id, group.topics.has_value());
  }
  amend(call, [access = call.access, were_named](DescribeShareGroupOffsetsResponse& response) {
    const auto is_hidden = [&](const auto& topic) {
      return !access.allows(Operation::describe, ResourceType::topic, topic.topic_name);
    };
    for (auto& group : response.groups) {
      std::erase_if(group.topics, [&](const auto& topic) {
        return !were_named.at(group.group_id) && is_hidden(topic);
      });
      for (auto& topic : group.topics) {
        if (!is_hidden(topic)) {
          continue;
        }
        topic.topic_id = Uuid();
        for (auto& partition : topic.partitions) {
          partition = {partition.partition_index, Offset()};
          partition.error_code = ErrorCode::topic_authorization_failed;
        }
      }
    }
  });
  filter_authorized(
      call, call.request.groups,
      [&](const auto& group) {
        return call.access.check(Operation::describe, ResourceType::group, group.group_id);
      },
      [](auto& response, const auto& group, const Error& error) {
        response.groups.push_back({group.group_id, {}, error.code, error.message});
      });
  return std::nullopt;
}

template <>
Refusal<AlterShareGroupOffsetsRequest> guard(ShareCall<AlterShareGroupOffsetsRequest>& call) {
  const Status allowed =
      call.access.check(Operation::read, ResourceType::group, call.request.group_id);
  if (allowed) {
    filter_authorized(call, call.request.topics, may(call.access, Operation::read),
                      [image = call.services.view()->image](auto& response, const auto& topic,
                                                            const Error& error) {
                        if (response.error_code == ErrorCode::none) {
                          const metadata::Topic* known = image->topics.find(topic.topic_name);
                          response.responses.push_back(
                              {topic.topic_name, known != nullptr ? known->id : Uuid()});
                          refuse_partitions(response.responses.back(), topic.partitions, error);
                        }
                      });
  }
  return refuse_unless(call, allowed);
}

template <>
Refusal<DeleteShareGroupOffsetsRequest> guard(ShareCall<DeleteShareGroupOffsetsRequest>& call) {
  const Status allowed =
      call.access.check(Operation::remove, ResourceType::group, call.request.group_id);
  if (allowed) {
    filter_authorized(call, call.request.topics, may(call.access, Operation::read),
                      [](auto& response, const auto& topic, const Error& error) {
                        if (response.error_code == ErrorCode::none) {
                          response.responses.push_back(
                              {topic.topic_name, Uuid(), error.code, error.message});
                        }
                      });
  }
  return refuse_unless(call, allowed);
}

} // namespace beck::broker
