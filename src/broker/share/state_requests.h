#pragma once

#include "broker/auto_creation.h"
#include "broker/joined_reply.h"
#include "broker/share/services.h"
#include "coordinator/share/share_coordinator.h"
#include "protocol/topic_name.h"

#include <algorithm>

namespace beck::broker {

/// Answers one of the five APIs of the share coordinator. For each partition it calls
/// `start(services, key, asked, done)` and, unless that fails, `fill(answer, state)`.
template <class Request> void serve_share_states(ShareCall<Request> call, auto start, auto fill) {
  const auto& topics = call.request.topics;
  if (call.request.group_id.empty() ||
      std::ranges::any_of(topics, [](const auto& topic) { return topic.partitions.empty(); })) {
    call.reply({});
    return;
  }
  call.waive_quotas();
  const ShareServices& services = call.services;
  services.auto_creation.with_internal_topic(
      protocol::share_state_topic, [&services, start, fill, reply = JoinedReply(std::move(call))] {
        const Request& request = reply->call.request;
        auto& results = reply->response.results;
        results.reserve(request.topics.size());
        for (const auto& topic : request.topics) {
          results.push_back({topic.topic_id});
          results.back().partitions.reserve(topic.partitions.size());
          for (const auto& asked : topic.partitions) {
            auto& answer = results.back().partitions.emplace_back();
            answer.partition = asked.partition;
            start(services,
                  coordinator::ShareKey{request.group_id, {topic.topic_id, asked.partition}}, asked,
                  reply.part([&answer, fill](const Result<coordinator::ShareState>& state) {
                    if (state) {
                      fill(answer, *state);
                    } else {
                      set_error(answer, state.error());
                    }
                  }));
          }
        }
        reply.close();
      });
}

/// The `fill` of those that answer only whether it worked.
inline void fill_nothing(protocol::ShareStateOutcome&, const coordinator::ShareState&) {}

} // namespace beck::broker
