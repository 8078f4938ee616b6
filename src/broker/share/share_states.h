#pragma once

#include "broker/auto_creation.h"
#include "broker/handler.h"
#include "coordinator/group/share_group.h"
#include "coordinator/share/share_coordinator.h"
#include "protocol/topic_name.h"

// What takes both the group coordinator and the share coordinator.

namespace beck::broker {

/// Gives partitions of a share group their state, and then tells the group. `done` runs on any
/// thread.
void initialize_share_states(Services& services, std::string group,
                             coordinator::Initialization wanted,
                             Callback<void(const Status&)> done);
/// The same for removing it.
void delete_share_states(Services& services, std::string group,
                         coordinator::PartitionSet partitions, Callback<void(const Status&)> done);

/// Answers one of the five APIs of the share coordinator. For each partition it calls
/// `start(services, key, asked, done)` and, unless that fails, `fill(answer, state)`.
template <class Request> void serve_share_states(Call<Request> call, auto start, auto fill) {
  const auto& topics = call.request.topics;
  if (call.request.group_id.empty() ||
      std::ranges::any_of(topics, [](const auto& topic) { return topic.partitions.empty(); })) {
    call.reply({});
    return;
  }
  call.waive_quotas();
  Services& services = call.services;
  with_internal_topic(
      services, protocol::share_state_topic,
      [&services, start, fill, gathering = gather(std::move(call))] {
        const Request& request = gathering->call.request;
        auto& results = gathering->response.results;
        results.reserve(request.topics.size());
        for (const auto& topic : request.topics) {
          results.push_back({topic.topic_id});
          results.back().partitions.reserve(topic.partitions.size());
          for (const auto& asked : topic.partitions) {
            auto& answer = results.back().partitions.emplace_back();
            answer.partition = asked.partition;
            start(services,
                  coordinator::ShareKey{request.group_id, {topic.topic_id, asked.partition}}, asked,
                  [gathering, &answer, fill](const Result<coordinator::ShareState>& state) {
                    if (state) {
                      fill(answer, *state);
                    } else {
                      set_error(answer, state.error());
                    }
                  });
          }
        }
      });
}

/// The `fill` of those that answer only whether it worked.
inline void fill_nothing(protocol::ShareStateOutcome&, const coordinator::ShareState&) {}

} // namespace beck::broker
