#include "client/admin/batches.h"
#include "client/admin/topics.h"
#include "protocol/api/create_partitions.h"
#include "protocol/api/create_topics.h"
#include "protocol/api/delete_topics.h"

namespace beck::client {
namespace {

using Shown = protocol::MetadataResponse::Topic;
using CreatableTopic = protocol::CreateTopicsRequest::CreatableTopic;
using GrowingTopic = protocol::CreatePartitionsRequest::Topic;

Status check_outcome(const auto& result, std::string_view verb, const std::string& topic) {
  return check(result.error_code, fmt::format("cannot {} topic '{}'", verb, topic),
               result.error_message);
}

template <class Results>
Status check_result(Results& results, std::string_view verb, const std::string& topic) {
  BECK_ASSIGN(const auto* result, only(results));
  return check_outcome(*result, verb, topic);
}

/// Sends `request` to the controller, and then again with the topics that met a transient error.
template <class Request, class Results>
Status change_each(Admin& admin, Request request, Results Request::Response::* results,
                   std::string_view verb, SendOptions options = {}) {
  return admin.retry([&]() -> Status {
    BECK_ASSIGN(const auto response, admin.send(Route::controller(), request, options));
    Status outcome;
    std::set<std::string_view> changed;
    for (const auto& result : response.*results) {
      if (result.error_code == ErrorCode::none) {
        changed.insert(result.name);
      } else if (outcome || is_transient(outcome.code())) {
        outcome = check_outcome(result, verb, result.name);
      }
    }
    std::erase_if(request.topics, [&](const auto& topic) { return changed.contains(topic.name); });
    if (outcome && !request.topics.empty()) {
      return failure("the broker gave no result for topic '{}'", request.topics.front().name);
    }
    return outcome;
  });
}

std::vector<std::string> topics_in(const auto& changes) {
  std::vector<std::string> names;
  names.reserve(changes.size());
  for (const auto& change : changes) {
    names.push_back(change.name);
  }
  return names;
}

void await_topics(Admin& admin, const std::vector<std::string>& names,
                  Callback<bool(const Shown&)> is_current) {
  if (names.empty()) {
    return;
  }
  protocol::MetadataRequest request{.allow_auto_topic_creation = false};
  for (const std::string& name : names) {
    request.topics->push_back({.name = name});
  }
  admin.await_propagation([&](NodeId broker) -> Result<bool> {
    // Before version 4 the question would create the topics.
    BECK_ASSIGN(const auto response, admin.send(Route::to(broker), request, {.oldest = 4}));
    return std::ranges::all_of(response.topics, std::ref(is_current));
  });
}

CreatableTopic creatable(const NewTopic& topic) {
  CreatableTopic wanted{topic.name, topic.partitions.value_or(-1),
                        topic.replication_factor.value_or(-1)};
  for (const Replicas& replicas : topic.assignment) {
    wanted.assignments.push_back({static_cast<int32_t>(wanted.assignments.size()), replicas});
  }
  for (const auto& [name, value] : topic.configs) {
    wanted.configs.push_back({name, value});
  }
  return wanted;
}

Status send_creations(Admin& admin, std::span<const NewTopic> topics, bool only_validates) {
  const auto records_of = [](const NewTopic& topic) -> int64_t {
    constexpr int32_t generous_default = 64;
    return 1 + std::ssize(topic.configs) +
           (topic.assignment.empty() ? topic.partitions.value_or(generous_default)
                                     : std::ssize(topic.assignment));
  };
  return in_batches(topics, records_of, [&](std::span<const NewTopic> batch) {
    protocol::CreateTopicsRequest request{.timeout_ms = admin.operation_timeout_ms(),
                                          .validate_only = only_validates};
    SendOptions options;
    for (const NewTopic& topic : batch) {
      request.topics.push_back(creatable(topic));
      // An older broker would take the -1 that asks for its default for an invalid number
      // (KIP-464).
      if (topic.assignment.empty() && (!topic.partitions || !topic.replication_factor)) {
        options.oldest = 4;
      }
    }
    return change_each(admin, std::move(request), &protocol::CreateTopicsResponse::topics, "create",
                       options);
  });
}

Status send_growth(Admin& admin, std::span<const GrowingTopic> topics, bool only_validates) {
  const auto records_of = [](const GrowingTopic& topic) { return topic.count; };
  return in_batches(topics, records_of, [&](std::span<const GrowingTopic> batch) {
    return change_each(admin,
                       protocol::CreatePartitionsRequest{.topics = {batch.begin(), batch.end()},
                                                         .timeout_ms = admin.operation_timeout_ms(),
                                                         .validate_only = only_validates},
                       &protocol::CreatePartitionsResponse::results, "add partitions to");
  });
}

std::vector<GrowingTopic> growing(const std::map<std::string, int32_t>& partitions) {
  std::vector<GrowingTopic> topics;
  topics.reserve(partitions.size());
  for (const auto& [name, count] : partitions) {
    topics.push_back({name, count, std::nullopt});
  }
  return topics;
}

Status grow_and_wait(Admin& admin, const std::vector<GrowingTopic>& topics) {
  BECK_TRY(send_growth(admin, topics, false));
  std::map<std::string, size_t> partitions;
  for (const GrowingTopic& topic : topics) {
    partitions[topic.name] = topic.count;
  }
  await_topics(admin, topics_in(topics), [&](const Shown& shown) {
    const auto wanted = partitions.find(shown.name.value_or(""));
    return wanted == partitions.end() || shown.partitions.size() >= wanted->second;
  });
  return {};
}

bool uses_zookeeper(Admin& admin) {
  // A controller that ZooKeeper has elected sends this to the brokers. KRaft has no use for it.
  constexpr protocol::Schema leader_and_isr{"LeaderAndIsrRequest", 4, 0, protocol::never};
  return static_cast<bool>(admin.check_serves(leader_and_isr));
}

/// The brokers forget a topic when its deletion begins, and ZooKeeper when every replica is gone.
/// Only a trial of creating the topic shows that.
Status await_free_name(Admin& admin, const std::string& name) {
  const protocol::CreateTopicsRequest trial{
      .topics = {{name, 1, 1}}, .timeout_ms = admin.operation_timeout_ms(), .validate_only = true};
  return admin.call(Route::controller(), trial, [&](auto& response) -> Status {
    BECK_ASSIGN(const auto* result, only(response.topics));
    // A user who is refused for another reason has no creation to wait for.
    if (result->error_code != ErrorCode::topic_already_exists) {
      return is_transient(result->error_code) ? check_result(response.topics, "look for", name)
                                              : Status();
    }
    BECK_ASSIGN(const Topics shown, list_topics(admin, std::set{name}));
    const bool is_made_anew = shown.contains(name) &&
                              std::ranges::any_of(shown.at(name).partitions, [](const auto& each) {
                                return each.leader.is_set();
                              });
    return !is_made_anew
               ? failure(ErrorCode::request_timed_out,
                         "topic '{}' is marked for deletion, which ends when every broker that "
                         "has a replica of it is up",
                         name)
               : Status();
  });
}

} // namespace

Status create_topics(Admin& admin, const std::vector<NewTopic>& topics) {
  BECK_TRY(send_creations(admin, topics, false));
  await_topics(admin, topics_in(topics), [](const Shown& shown) {
    return shown.error_code != ErrorCode::unknown_topic_or_partition;
  });
  return {};
}

Status create_topic(Admin& admin, const NewTopic& topic) {
  return create_topics(admin, {topic});
}

Status grow_topics(Admin& admin, const std::map<std::string, int32_t>& partitions) {
  return grow_and_wait(admin, growing(partitions));
}

Status grow_topic(Admin& admin, const std::string& name, int32_t partitions,
                  const std::vector<Replicas>& assignment) {
  GrowingTopic wanted{name, partitions};
  for (const Replicas& replicas : assignment) {
    wanted.assignments->push_back({replicas});
  }
  if (assignment.empty()) {
    wanted.assignments.reset();
  }
  return grow_and_wait(admin, {wanted});
}

Status validate_new_topics(Admin& admin, const std::vector<NewTopic>& topics) {
  return send_creations(admin, topics, true);
}

Status validate_growth(Admin& admin, const std::map<std::string, int32_t>& partitions) {
  return send_growth(admin, growing(partitions), true);
}

Status delete_topic(Admin& admin, const std::string& name) {
  const protocol::DeleteTopicsRequest request{
      {{.name = name}}, {name}, admin.operation_timeout_ms()};
  Uuid deleted;
  BECK_TRY(admin.call(Route::controller(), request, [&](auto& response) -> Status {
    BECK_TRY(check_result(response.responses, "delete", name));
    deleted = response.responses.front().topic_id;
    return {};
  }));
  // A client may already have created another of the same name.
  await_topics(admin, {name}, [&](const Shown& shown) {
    return shown.error_code != ErrorCode::none || (deleted.is_set() && shown.topic_id != deleted);
  });
  return {};
}

Status await_deletions(Admin& admin, const std::vector<std::string>& names) {
  if (names.empty() || !uses_zookeeper(admin)) {
    return {};
  }
  for (const std::string& name : names) {
    BECK_TRY(await_free_name(admin, name));
  }
  return {};
}

} // namespace beck::client
