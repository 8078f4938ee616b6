#include "broker/authorization.h"
#include "broker/groups/services.h"
#include "protocol/api/offset_commit.h"
#include "protocol/api/offset_delete.h"
#include "protocol/api/offset_fetch.h"
#include "protocol/api/txn_offset_commit.h"

#include <algorithm>

// What committing, fetching and deleting a group's offsets needs.

namespace beck::broker {

using namespace protocol;

namespace {

/// Without `allowed`, every partition gets that error. Otherwise each topic needs to be readable.
template <class Request>
Refusal<Request> guard_commit(GroupCall<Request>& call, const Status& allowed) {
  const auto image = call.services.view()->image;
  const auto check = [&](const auto& topic) -> Status {
    BECK_TRY(allowed);
    if constexpr (requires { topic.topic_id; }) {
      constexpr Version uses_topic_ids_since = 10;
      if (call.version() >= uses_topic_ids_since) {
        return check_topic_id(call.access, *image, Operation::read, topic.topic_id);
      }
    }
    return call.access.check(Operation::read, ResourceType::topic, topic.name);
  };
  filter_authorized(call, call.request.topics, check, refuse_topic);
  return call.request.topics.empty() ? Refusal<Request>(std::in_place) : std::nullopt;
}

/// Topics that were not asked for by name are left out.
void hide_topics(const security::Access& access, auto& topics, bool were_named) {
  const auto is_hidden = [&](const auto& topic) {
    return !topic.name.empty() &&
           !access.allows(Operation::describe, ResourceType::topic, topic.name);
  };
  std::erase_if(topics, [&](const auto& topic) { return !were_named && is_hidden(topic); });
  for (auto& topic : topics) {
    if (!were_named || !is_hidden(topic)) {
      continue;
    }
    for (auto& partition : topic.partitions) {
      partition = {
          partition.partition_index, Offset(), {}, "", ErrorCode::topic_authorization_failed};
    }
  }
}

Refusal<OffsetFetchRequest> guard_sole_group(GroupCall<OffsetFetchRequest>& call) {
  constexpr Version has_group_error_since = 2;
  const OffsetFetchRequest& request = call.request;
  const Status allowed =
      call.access.check(Operation::describe, ResourceType::group, request.group_id);
  if (allowed) {
    amend(call, [access = call.access, were_named = request.topics.has_value()](auto& response) {
      hide_topics(access, response.topics, were_named);
    });
    return std::nullopt;
  }
  OffsetFetchResponse response{.error_code = allowed.code()};
  if (call.version() < has_group_error_since && request.topics) {
    for (const auto& [name, indexes] : *request.topics) {
      response.topics.push_back({name});
      for (const int32_t index : indexes) {
        response.topics.back().partitions.push_back({index, Offset(), {}, "", allowed.code()});
      }
    }
  }
  return response;
}

} // namespace

template <> Refusal<OffsetCommitRequest> guard(GroupCall<OffsetCommitRequest>& call) {
  return guard_commit(
      call, call.access.check(Operation::read, ResourceType::group, call.request.group_id));
}

template <> Refusal<TxnOffsetCommitRequest> guard(GroupCall<TxnOffsetCommitRequest>& call) {
  const Status has_id = call.access.check(Operation::write, ResourceType::transactional_id,
                                          call.request.transactional_id);
  return guard_commit(
      call, has_id ? call.access.check(Operation::read, ResourceType::group, call.request.group_id)
                   : has_id);
}

template <> Refusal<OffsetDeleteRequest> guard(GroupCall<OffsetDeleteRequest>& call) {
  const Status allowed =
      call.access.check(Operation::remove, ResourceType::group, call.request.group_id);
  if (!allowed) {
    return refuse_unless(call, allowed);
  }
  filter_authorized(call, call.request.topics, may(call.access, Operation::read),
                    [](auto& response, const auto& topic, const Error& error) {
                      if (response.error_code == ErrorCode::none) {
                        refuse_topic(response, topic, error);
                      }
                    });
  return std::nullopt;
}

template <> Refusal<OffsetFetchRequest> guard(GroupCall<OffsetFetchRequest>& call) {
  constexpr Version takes_several_groups_since = 8;
  if (call.version() < takes_several_groups_since) {
    return guard_sole_group(call);
  }
  std::map<std::string, bool> were_named;
  for (const auto& group : call.request.groups) {
    were_named.emplace(group.group_id, group.topics.has_value());
  }
  amend(call, [access = call.access, were_named](auto& response) {
    for (auto& group : response.groups) {
      hide_topics(access, group.topics, were_named.at(group.group_id));
    }
  });
  filter_authorized(
      call, call.request.groups,
      [&](const auto& group) {
        return call.access.check(Operation::describe, ResourceType::group, group.group_id);
      },
      [](auto& response, const auto& group, const Error& error) {
        response.groups.push_back({group.group_id, {}, error.code});
      });
  return std::nullopt;
}

} // namespace beck::broker
