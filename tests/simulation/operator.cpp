#include "operator.h"

#include "broker.h"
#include "calls.h"
#include "protocol/constants.h"

#include <algorithm>

namespace beck::simulation {
namespace {

using namespace protocol;
using metadata::ClusterImage;
using metadata::PartitionState;

constexpr size_t usual_topics = 3;
constexpr auto ignore = [](const auto&) {};

/// By the name, as in the request, since a doubled creation can give that to another topic.
Checker::Condition of_first_partition(const std::string& name, auto holds) {
  return [name, holds](const ClusterImage& image) {
    const metadata::Topic* topic = image.topics.find(name);
    return topic != nullptr && holds(topic->partitions[0]);
  };
}

} // namespace

Operator::Operator(Cluster& cluster) : cluster_(cluster) {
  tick();
}

void Operator::tick() {
  if (is_satisfied_) {
    return;
  }
  cluster_.stage.after(chance_.between(1, 2 * cluster_.plan.request_interval_ms),
                       [this] { tick(); });
  ++requests_;
  if (cluster_.plan.kind != QuorumKind::fixed && !is_calm_ && chance_.percent(30)) {
    ledger_.membership().voters ? change_voters() : upgrade();
    return;
  }
  const auto topics = ledger_.image().all_topics();
  if (topics.empty() || is_calm_) {
    create_topic();
    return;
  }
  const metadata::Topic& topic = *chance_.pick(topics);
  if (topic.partitions[0].leader != topic.partitions[0].replicas[0] && chance_.percent(40)) {
    elect_leader(topic);
    return;
  }
  switch (chance_.between(0, 3)) {
  case 0:
  case 1:
    topics.size() < usual_topics ? create_topic() : delete_topic(topic);
    break;
  case 2:
    change_config(topic);
    break;
  default:
    reassign(topic);
  }
}

void Operator::create_topic() {
  const CreateTopicsRequest request{{{fmt::format("t{}", requests_),
                                      chance_.one_of({1, 2, 3}),
                                      chance_.one_of<int16_t>({1, 2, 2, 3}),
                                      {},
                                      {{"min.insync.replicas", chance_.one_of({"1", "2"})}}}}};
  const Offset since = ledger_.end();
  ask_controller(cluster_, request, [this, since, was_calm = is_calm_](const auto& answer) {
    const auto& result = answer.topics[0];
    if (result.error_code == ErrorCode::none) {
      is_satisfied_ |= was_calm;
      cluster_.checker.on_acknowledged(
          Event::topic_created, since,
          [id = result.topic_id, count = result.num_partitions](const ClusterImage& image) {
            const metadata::Topic* topic = image.find_topic(id);
            return topic != nullptr && std::ssize(topic->partitions) == count;
          });
    }
  });
}

void Operator::delete_topic(const metadata::Topic& topic) {
  const DeleteTopicsRequest request{{{std::nullopt, topic.id}}};
  ask_controller(cluster_, request, [this, since = ledger_.end()](const auto& answer) {
    if (answer.responses[0].error_code == ErrorCode::none) {
      cluster_.checker.on_acknowledged(Event::topic_deleted, since,
                                       [id = answer.responses[0].topic_id](const auto& image) {
                                         return image.find_topic(id) == nullptr;
                                       });
    }
  });
}

void Operator::change_config(const metadata::Topic& topic) {
  using Change = std::pair<std::string, std::string>;
  const Change change =
      chance_.one_of<Change>({{"retention.ms", std::to_string(requests_)},
                              {"min.insync.replicas", chance_.one_of({"1", "2", "3"})},
                              {"unclean.leader.election.enable", "true"}});
  const IncrementalAlterConfigsRequest request{
      {{resource_type::topic, topic.name, {{change.first, config_operation::set, change.second}}}}};
  ask_controller(cluster_, request, [this, change, since = ledger_.end()](const auto& answer) {
    if (answer.responses[0].error_code == ErrorCode::none) {
      cluster_.checker.on_acknowledged(
          Event::config_changed, since,
          [change, name = answer.responses[0].resource_name](const ClusterImage& image) {
            const Properties& configs = image.configs_of(resource_type::topic, name);
            return configs.contains(change.first) && configs.at(change.first) == change.second;
          });
    }
  });
}

void Operator::reassign(const metadata::Topic& topic) {
  // With none, it calls a move off.
  std::vector<NodeId> target;
  const int64_t first = chance_.between(0, broker_count - 1);
  for (int64_t left = chance_.between(0, broker_count); left > 0; --left) {
    target.emplace_back(cluster_.plan.first_broker + (first + left) % broker_count);
  }
  const AlterPartitionReassignmentsRequest request{
      .topics = {{topic.name, {{0, target.empty() ? std::nullopt : std::optional(target)}}}}};
  const auto is_shown = [target](const PartitionState& state) {
    return target.empty() ? state.adding.empty() && state.removing.empty()
                          : state.replicas.size() == target.size() + state.removing.size() &&
                                std::equal(target.begin(), target.end(), state.replicas.begin());
  };
  ask_controller(cluster_, request,
                 [this, is_shown, name = topic.name, since = ledger_.end()](const auto& answer) {
                   if (answer.responses[0].partitions[0].error_code == ErrorCode::none) {
                     cluster_.checker.on_acknowledged(Event::reassignment, since,
                                                      of_first_partition(name, is_shown));
                   }
                 });
}

void Operator::elect_leader(const metadata::Topic& topic) {
  const bool is_unclean = !topic.partitions[0].leader.is_set();
  if (is_unclean) {
    cluster_.replica_logs.accept_loss(topic.name);
  }
  const ElectLeadersRequest request{
      static_cast<int8_t>(is_unclean),
      std::vector<ElectLeadersRequest::TopicPartitions>{{topic.name, {0}}}};
  const auto is_shown = [is_unclean](const PartitionState& state) {
    return is_unclean ? state.leader.is_set() : state.leader == state.replicas[0];
  };
  ask_controller(cluster_, request,
                 [this, is_shown, name = topic.name, since = ledger_.end()](const auto& answer) {
                   if (answer.replica_election_results[0].partition_result[0].error_code ==
                       ErrorCode::none) {
                     cluster_.checker.on_acknowledged(Event::leader_elected_on_request, since,
                                                      of_first_partition(name, is_shown));
                   }
                 });
}

/// It needs every voter to have registered, which is here done for them.
void Operator::upgrade() {
  for (NodeId id(1); id.value <= cluster_.plan.voters; id = id.next()) {
    if (!ledger_.image().controllers.contains(id)) {
      const ControllerRegistrationRequest request{
          .controller_id = id,
          .incarnation_id = chance_.id(),
          .features = supported_features<RegisterBrokerRecord::BrokerFeature>()};
      ask_controller(cluster_, request, ignore);
    }
  }
  const UpdateFeaturesRequest request{
      .feature_updates = {{std::string(metadata::kraft_version_feature), 1}}};
  ask_controller(cluster_, request, [this, since = ledger_.end()](const auto& answer) {
    if (answer.error_code == ErrorCode::none) {
      if (cluster_.plan.kind == QuorumKind::upgrading) {
        cluster_.stage.note(Event::upgrade_to_dynamic);
      }
      cluster_.checker.on_voters_acknowledged(since, [](const quorum::Voters&) { return true; });
    }
  });
}

/// Often several at once, of which the leader must take one at a time.
void Operator::change_voters() {
  const auto expect_voter = [this](const quorum::ReplicaKey& key, bool votes) {
    return [this, key, votes, since = ledger_.end()](const auto& answer) {
      if (answer.error_code == ErrorCode::none) {
        cluster_.checker.on_voters_acknowledged(since, [key, votes](const quorum::Voters& voters) {
          return quorum::is_voter(voters, key) == votes;
        });
      }
    };
  };
  for (int count = chance_.one_of({1, 1, 2, 3}); count > 0; --count) {
    const Node& node = cluster_.nodes[chance_.between(0, cluster_.plan.controllers() - 1)];
    const quorum::Voters& voters = *ledger_.membership().voters;
    const quorum::Voter* voter = quorum::find_voter(voters, node.id());
    const bool must_stay = cluster_.plan.wiped.is_set() && node.id() < cluster_.plan.wiped;
    if (voter == nullptr) {
      const AddRaftVoterRequest request{cluster_id, 0, node.id(), node.key().directory,
                                        endpoints_of(node.id())};
      ask_controller(cluster_, request, expect_voter(node.key(), true));
    } else if (!must_stay && (quorum::key_of(*voter) != node.key() || chance_.percent(40))) {
      const RemoveRaftVoterRequest request{cluster_id, node.id(), voter->voter_directory_id};
      ask_controller(cluster_, request, expect_voter(quorum::key_of(*voter), false));
    }
  }
}

} // namespace beck::simulation
