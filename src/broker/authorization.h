#pragma once

#include "broker/handler.h"
#include "replica/cluster_view.h"

// What the guards are made of.

namespace beck::broker {

using security::Operation;
using security::ResourceType;

/// A response that is only the error, unless `allowed`.
template <class Request, class Services>
Refusal<Request> refuse_unless(const server::Call<Request, Services>&, const Status& allowed) {
  return allowed ? Refusal<Request>() : or_error<typename Request::Response>(allowed.error());
}

/// After any amendment that the call has already.
template <class Request, class Services>
void amend(server::Call<Request, Services>& call, auto change) {
  call.amend = [earlier = std::move(call.amend),
                change = std::move(change)](typename Request::Response& response) {
    if (earlier) {
      earlier(response);
    }
    change(response);
  };
}

/// Takes out of `items` those that fail `check(item)`. For each of them,
/// `refuse(response, item, error)` adds to the response.
template <class Request, class Services, class Item>
void filter_authorized(server::Call<Request, Services>& call, std::vector<Item>& items,
                       const auto& check, auto refuse) {
  std::vector<std::pair<Item, Error>> refused;
  for (Item& item : std::exchange(items, {})) {
    if (const Status allowed = check(item); allowed) {
      items.push_back(std::move(item));
    } else {
      refused.emplace_back(std::move(item), allowed.error());
    }
  }
  if (!refused.empty()) {
    amend(call, [refused = std::move(refused), refuse](auto& response) {
      for (const auto& [item, error] : refused) {
        refuse(response, item, error);
      }
    });
  }
}

/// The `check` of filter_authorized(), for topics that are given by name.
inline auto may(const security::Access& access, Operation operation) {
  return [&access, operation](const auto& topic) {
    if constexpr (requires { topic.topic_name; }) {
      return access.check(operation, ResourceType::topic, topic.topic_name);
    } else if constexpr (requires { topic.topic; }) {
      return access.check(operation, ResourceType::topic, topic.topic);
    } else {
      return access.check(operation, ResourceType::topic, topic.name);
    }
  };
}

inline int32_t& index_in(int32_t& index) {
  return index;
}

/// Of a partition's entry in any message.
int32_t& index_in(auto& entry) {
  if constexpr (requires { entry.partition_index; }) {
    return entry.partition_index;
  } else {
    return entry.partition;
  }
}

/// Gives a topic's entry in a response the error for each of the partitions that were asked for.
void refuse_partitions(auto& answer, const auto& asked, const Error& error) {
  for (auto each : asked) {
    auto& partition = answer.partitions.emplace_back();
    index_in(partition) = index_in(each);
    set_error(partition, error);
  }
}

/// The `refuse` of filter_authorized(), where both messages have `topics` with a `name` and
/// `partitions`.
constexpr auto refuse_topic = [](auto& response, const auto& topic, const Error& error) {
  auto& answer = response.topics.emplace_back();
  answer.name = topic.name;
  if constexpr (requires { answer.topic_id = topic.topic_id; }) {
    answer.topic_id = topic.topic_id;
  }
  refuse_partitions(answer, topic.partitions, error);
};

/// An id that is unknown passes, for the handler to refuse. A refusal tells the name only to one
/// who may describe the topic.
inline Status check_topic_id(const security::Access& access, const metadata::ClusterImage& image,
                             Operation operation, Uuid id) {
  const std::string* name = access.is_unlimited() ? nullptr : image.topic_names.find(id);
  const Status allowed =
      name != nullptr ? access.check(operation, ResourceType::topic, *name) : Status();
  return allowed || access.allows(Operation::describe, ResourceType::topic, *name)
             ? allowed
             : Error{allowed.code(), ""};
}

inline Status check_may_describe(const security::Access& access,
                                 const std::vector<std::string>& topics) {
  for (const std::string& name : topics) {
    BECK_TRY(access.check(Operation::describe, ResourceType::topic, name));
  }
  return {};
}

} // namespace beck::broker
