#include "protocol/api/offset_fetch.h"

#include "broker/groups/services.h"
#include "broker/joined_reply.h"
#include "coordinator/group/group_coordinator.h"
#include "replica/cluster_view.h"

namespace beck::broker {

using namespace protocol;

namespace {

using Group = OffsetFetchRequest::Group;
using Fetched = coordinator::GroupShard::FetchedOffsets;

constexpr Version has_group_error_since = 2;
constexpr Version takes_several_groups_since = 8;
constexpr Version offset_fetch_uses_topic_ids_since = 10;

/// Fills in whichever of a topic's name and id is missing. An unknown id leaves no name.
void identify(const metadata::ClusterImage& image, auto& topic) {
  const metadata::Topic* known =
      topic.topic_id.is_set() ? image.find_topic(topic.topic_id) : image.topics.find(topic.name);
  if (known != nullptr) {
    topic.name = known->name;
    topic.topic_id = known->id;
  }
}

/// Older versions ask about one group, in fields of their own.
Group sole_group(const OffsetFetchRequest& request) {
  Group group{.group_id = request.group_id, .topics = std::nullopt};
  if (request.topics) {
    group.topics = std::vector<OffsetFetchRequest::Topics>();
    for (const auto& topic : *request.topics) {
      group.topics->push_back({topic.name, Uuid(), topic.partition_indexes});
    }
  }
  return group;
}

void answer_sole_group(const GroupCall<OffsetFetchRequest>& call, const Result<Fetched>& fetched,
                       OffsetFetchResponse& response) {
  response.error_code = fetched.code();
  for (const auto& topic : fetched ? *fetched : Fetched()) {
    response.topics.push_back({topic.name});
    for (const auto& each : topic.partitions) {
      response.topics.back().partitions.push_back({each.partition_index, each.committed_offset,
                                                   each.committed_leader_epoch, each.metadata,
                                                   each.error_code});
    }
  }
  if (!fetched && call.version() < has_group_error_since && call.request.topics) {
    for (const auto& topic : *call.request.topics) {
      response.topics.push_back({topic.name});
      for (const int32_t index : topic.partition_indexes) {
        response.topics.back().partitions.push_back({index, Offset(), {}, "", fetched.code()});
      }
    }
  }
}

/// Offsets are kept by name, and a topic that is gone has no id to answer with.
Fetched with_ids(const metadata::ClusterImage& image, Fetched topics, bool is_for_all) {
  for (auto& topic : topics) {
    identify(image, topic);
    for (auto& partition : topic.partitions) {
      partition.error_code =
          topic.name.empty() ? ErrorCode::unknown_topic_id : partition.error_code;
    }
  }
  std::erase_if(topics, [&](const auto& topic) { return is_for_all && !topic.topic_id.is_set(); });
  return topics;
}

} // namespace

template <> void handle(GroupCall<OffsetFetchRequest> call) {
  const Version version = call.version();
  const bool requires_stable = call.request.require_stable;
  const auto image = call.services.view()->image;
  std::vector<Group> wanted = version < takes_several_groups_since
                                  ? std::vector{sole_group(call.request)}
                                  : std::move(call.request.groups);
  std::set<std::string> seen;
  std::erase_if(wanted, [&](const Group& group) { return !seen.insert(group.group_id).second; });
  const JoinedReply reply(std::move(call));
  reply->response.groups.resize(wanted.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    Group& group = wanted[i];
    auto& answer = reply->response.groups[i];
    answer.group_id = group.group_id;
    const bool is_for_all = !group.topics;
    for (auto& topic :
         group.topics ? std::span(*group.topics) : std::span<OffsetFetchRequest::Topics>()) {
      identify(*image, topic);
    }
    reply->call.services.groups.run<Fetched>(
        answer.group_id,
        [group = std::move(group), requires_stable](coordinator::GroupShard& shard,
                                                    auto& effects) -> Result<Fetched> {
          effects.confirms_leadership = true;
          if (const ErrorCode code = shard.validate_offset_fetch(group); code != ErrorCode::none) {
            return Error{code};
          }
          return shard.fetch(group, requires_stable);
        },
        reply.part([reply, &answer, image, version, is_for_all](Result<Fetched> fetched) {
          answer.error_code = fetched.code();
          if (version < takes_several_groups_since) {
            answer_sole_group(reply->call, fetched, reply->response);
          } else if (fetched) {
            answer.topics = version < offset_fetch_uses_topic_ids_since
                                ? *std::move(fetched)
                                : with_ids(*image, *std::move(fetched), is_for_all);
          }
        }));
  }
  reply.close();
}

} // namespace beck::broker
