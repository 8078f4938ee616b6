#include "protocol/api/describe_share_group_offsets.h"

#include "broker/joined_reply.h"
#include "broker/share/group_states.h"
#include "broker/share/services.h"
#include "coordinator/group/group_coordinator.h"
#include "coordinator/log_ends.h"
#include "coordinator/share/share_persister.h"
#include "protocol/topic_name.h"
#include "replica/cluster_view.h"

namespace beck::broker {

using namespace protocol;
using namespace coordinator;

namespace {

using Answer = DescribeShareGroupOffsetsResponse;
using Topics = std::vector<DescribeShareGroupOffsetsRequest::Topic>;
using ShareOffsetsReply = JoinedReply<ShareCall<DescribeShareGroupOffsetsRequest>>;

void fill(const ShareOffsetsReply& reply, Answer::Partition& answer, const ShareState& state,
          const std::string& topic) {
  answer.start_offset = state.start_offset;
  answer.leader_epoch = state.leader_epoch;
  if (!state.start_offset.is_set() || state.delivery_complete_count < 0) {
    return;
  }
  reply->call.services.log_ends.find(
      {topic, answer.partition_index},
      reply.part([&answer, finished = state.delivery_complete_count](const Result<Offset>& end) {
        if (end) {
          answer.lag = *end - answer.start_offset - finished;
        } else {
          set_error(answer, end.error());
        }
      }));
}

void describe(const ShareOffsetsReply& reply, const Topics& topics, Answer::Group& group) {
  const ShareServices& services = reply->call.services;
  const auto view = services.view();
  group.topics.reserve(topics.size());
  for (const auto& [name, indexes] : topics) {
    const metadata::Topic* topic = view->image->topics.find(name);
    group.topics.push_back({name, topic != nullptr ? topic->id : Uuid()});
    group.topics.back().partitions.reserve(indexes.size());
    for (const int32_t index : indexes) {
      auto& answer =
          group.topics.back().partitions.emplace_back(Answer::Partition{index, Offset()});
      if (topic == nullptr || view->image->topics.find(share_state_topic) == nullptr) {
        continue;
      }
      services.share_persister.summarise(
          {group.group_id, {topic->id, index}},
          reply.part([reply, &answer, name = topic->name](const Result<ShareState>& state) {
            if (state) {
              fill(reply, answer, *state, name);
            } else if (state.code() == ErrorCode::coordinator_not_available) {
              set_error(answer, state.error());
            }
          }));
    }
  }
}

/// Those that have a state.
Topics topics_of(GroupShard& shard, const std::string& id) {
  Topics topics;
  if (const auto group = shard.share_group(id)) {
    for (const auto& [topic_id, topic] : (*group)->topics().initialized) {
      topics.push_back({topic.name, {topic.partitions.begin(), topic.partitions.end()}});
    }
  }
  return topics;
}

} // namespace

template <> void handle(ShareCall<DescribeShareGroupOffsetsRequest> call) {
  const JoinedReply reply(std::move(call));
  auto& asked = reply->call.request.groups;
  std::set<std::string> seen;
  std::erase_if(asked, [&](const auto& group) { return !seen.insert(group.group_id).second; });
  reply->response.groups.reserve(asked.size());
  for (const auto& [id, topics] : asked) {
    Answer::Group& group = reply->response.groups.emplace_back(Answer::Group{id});
    if (topics) {
      describe(reply, *topics, group);
      continue;
    }
    reply->call.services.groups.run<Topics>(
        id, [id = id](GroupShard& shard, Effects&) { return topics_of(shard, id); },
        reply.part([reply, &group](const Result<Topics>& all) {
          if (all) {
            describe(reply, *all, group);
          } else {
            set_error(group, all.error());
          }
        }));
  }
  reply.close();
}

} // namespace beck::broker
