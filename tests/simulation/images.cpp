#include "images.h"

#include "chance.h"

#include <algorithm>

namespace beck::simulation {
namespace {

using metadata::has;
using metadata::PartitionState;

class Digest {
public:
  uint64_t value = 0;

  template <class... Parts> Digest& operator()(const Parts&... parts) {
    (add(parts), ...);
    return *this;
  }

private:
  void add(std::integral auto number) { value = Chance(value + number).bits(); }
  template <class Tag, class Integer> void add(Id<Tag, Integer> id) { add(id.value); }
  void add(Uuid id) { (*this)(id.high, id.low); }
  void add(const std::string& text) { add(std::hash<std::string>()(text)); }
  template <class Key, class Value> void add(const std::pair<Key, Value>& entry) {
    (*this)(entry.first, entry.second);
  }
  void add(const std::ranges::range auto& items) {
    add(items.size());
    for (const auto& item : items) {
      add(item);
    }
  }
  void add(const PartitionState& state) {
    (*this)(state.replicas, state.in_sync, state.adding, state.removing, state.eligible_leaders,
            state.last_known_eligible, state.leader, state.leader_epoch, state.partition_epoch,
            state.directories, state.leader_recovery_state);
  }
  void add(const metadata::Broker& broker) {
    (*this)(broker.incarnation_id, broker.broker_epoch, broker.fenced,
            broker.in_controlled_shutdown, broker.log_dirs, broker.rack.value_or(""),
            broker.features.size());
  }
  void add(const protocol::RegisterControllerRecord& controller) { add(controller.incarnation_id); }
  void add(const quorum::Voter& voter) {
    (*this)(voter.voter_id, voter.voter_directory_id, voter.endpoints.size());
  }
};

const char* flaw_of(const metadata::ClusterImage& image, const PartitionState& state) {
  const auto is_replica = [&](NodeId id) { return has(state.replicas, id); };
  if (!std::ranges::all_of(state.in_sync, is_replica) ||
      !std::ranges::all_of(state.eligible_leaders, is_replica)) {
    return "a broker is in sync or eligible, and is no replica";
  }
  if (std::ranges::find_first_of(state.in_sync, state.eligible_leaders) != state.in_sync.end()) {
    return "a replica is both in sync and eligible";
  }
  if (!state.leader.is_set()) {
    // Without eligible leaders, a last replica that may have lost records is marked so.
    const bool is_in_doubt =
        state.replicas.size() > 1 && !state.in_sync.empty() && state.leader_recovery_state != 0;
    const auto can_lead = [&](NodeId id) {
      const auto place = std::ranges::find(state.replicas, id) - state.replicas.begin();
      return !is_in_doubt && image.is_active(id) &&
             metadata::is_online(state.directories[place], image.brokers.at(id));
    };
    return std::ranges::any_of(state.in_sync.empty() ? state.eligible_leaders : state.in_sync,
                               can_lead)
               ? "it has no leader, though a replica with all its records is running"
               : nullptr;
  }
  if (!has(state.in_sync, state.leader)) {
    return "its leader is not in sync";
  }
  return std::ranges::all_of(state.in_sync, [&](NodeId id) { return image.is_active(id); })
             ? nullptr
             : "a broker is in sync that is fenced or stopping";
}

} // namespace

uint64_t digest_of(const metadata::ClusterImage& image) {
  Digest digest;
  digest(image.brokers, image.controllers, image.next_producer_id);
  // A snapshot leaves out what is as good as absent.
  for (const auto& [name, level] : image.feature_levels) {
    digest.value += level > 0 ? Digest()(name, level).value : 0;
  }
  const auto add_configs = [&](const std::string& name, const Properties& configs) {
    digest.value += configs.empty() ? 0 : Digest()(name, configs).value;
  };
  for (const auto& [name, configs] : image.broker_configs) {
    add_configs(name, configs);
  }
  image.topic_configs.for_each(add_configs);
  image.topics.for_each([&](const std::string& name, const metadata::Topic& topic) {
    digest.value += Digest()(name, topic.id, topic.partitions).value;
  });
  return digest.value;
}

uint64_t digest_of(const quorum::VoterConfiguration& membership) {
  Digest digest;
  digest(membership.kraft_version);
  return membership.voters ? digest(membership.voters->voters).value : digest.value;
}

Status check_partitions(const metadata::ClusterImage& image) {
  for (const metadata::Topic* topic : image.all_topics()) {
    for (const PartitionState& state : topic->partitions) {
      if (const char* flaw = flaw_of(image, state)) {
        return failure("{}-{} has the leader {} of {}, with {} in sync and {} eligible: {}",
                       topic->name, &state - topic->partitions.data(), state.leader,
                       fmt::join(state.replicas, ","), fmt::join(state.in_sync, ","),
                       fmt::join(state.eligible_leaders, ","), flaw);
      }
    }
  }
  return {};
}

} // namespace beck::simulation
