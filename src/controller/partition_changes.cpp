#include "controller/partition_changes.h"

#include "base/text.h"
#include "config/topic_keys.h"
#include "controller/placement.h"
#include "controller/unclean_recovery.h"
#include "protocol/constants.h"

#include <algorithm>
#include <functional>

namespace beck::controller {
namespace {

using metadata::ClusterImage;
using metadata::has;
using metadata::PartitionState;
using Nodes = std::vector<NodeId>;

bool has_all(const Nodes& nodes, const Nodes& wanted) {
  return without(wanted, nodes).empty();
}

/// Without eligible.leader.replicas.version the last replica never leaves the in-sync set, and the
/// log has no field for a last known leader. One that may have lost records is marked as recovering
/// instead, which Apache's controllers take as they would the same replica unmarked.
bool is_only_nominally_in_sync(const PartitionState& state) {
  return !state.leader.is_set() && state.replicas.size() > 1 && state.in_sync.size() == 1 &&
         state.leader_recovery_state == leader_recovering && state.last_known_eligible.empty();
}

/// The same partition, with such a replica as its last known leader and not in sync.
PartitionState as_known(PartitionState state) {
  if (is_only_nominally_in_sync(state)) {
    state.last_known_eligible = std::exchange(state.in_sync, {});
  }
  return state;
}

/// The reverse, for a partition that is left with no leader and none in sync.
void keep_last_in_sync(const PartitionState& before, const PartitionEdit& revision,
                       PartitionState& state) {
  const bool is_leaving = has(before.in_sync, revision.leaving);
  state.in_sync = is_leaving && revision.has_lost_directory ? Nodes() : before.in_sync;
  state.last_known_eligible = before.last_known_eligible;
  if (state.replicas.size() > 1 && is_leaving && revision.may_have_lost_data) {
    state.leader_recovery_state = leader_recovering;
  } else if (state.replicas.size() > 1 && before.leader.is_set()) {
    state.leader_recovery_state = 0;
  }
}

/// A move ends once the new replicas are in sync. One to fewer replicas waits for all that stay,
/// or it could leave fewer in sync than it has to.
void finish_reassignment(PartitionState& state) {
  const Nodes staying = without(state.replicas, state.removing);
  const Nodes in_sync = without(state.in_sync, state.removing);
  const bool shrinks = state.adding.size() < state.removing.size();
  if (!in_sync.empty() && has_all(in_sync, shrinks ? staying : state.adding)) {
    state.replicas = staying;
    state.in_sync = in_sync;
    state.adding = state.removing = {};
  }
}

PartitionState as_asked(const ClusterImage& image, const PartitionState& before,
                        const PartitionEdit& revision) {
  PartitionState state = before;
  state.replicas = revision.replicas.value_or(before.replicas);
  state.in_sync = without(revision.in_sync.value_or(before.in_sync), {revision.leaving});
  state.adding = revision.adding.value_or(before.adding);
  state.removing = revision.removing.value_or(before.removing);
  state.leader_recovery_state = revision.recovery_state.value_or(before.leader_recovery_state);
  finish_reassignment(state);
  state.directories.clear();
  for (const NodeId id : state.replicas) {
    if (const auto told = revision.directories.find(id); told != revision.directories.end()) {
      state.directories.push_back(told->second);
    } else {
      state.directories.push_back(has(before.replicas, id) ? directory_of(before, id)
                                                           : first_directory(image, id));
    }
  }
  return state;
}

/// Nothing is committed while too few are in sync, so whoever drops out then has all that is.
Nodes eligible_after(const PartitionState& before, const PartitionState& state,
                     const PartitionEdit& revision) {
  Nodes eligible;
  for (const NodeId id : state.replicas) {
    if ((has(before.in_sync, id) || has(before.eligible_leaders, id)) && !has(state.in_sync, id) &&
        !(id == revision.leaving && revision.may_have_lost_data)) {
      eligible.push_back(id);
    }
  }
  std::ranges::sort(eligible);
  return eligible;
}

bool is_on_working_disk(const ClusterImage& image, const PartitionState& state, NodeId broker) {
  return metadata::is_online(directory_of(state, broker), image.brokers.at(broker));
}

void elect(const DecisionContext& situation, const metadata::Topic& topic, int32_t index,
           const PartitionEdit& revision, bool accepts_any, PartitionState& state) {
  const auto is_candidate = [&](NodeId id) {
    return id != revision.leaving &&
           (id == revision.arriving ? is_on_working_disk(situation.image, state, id)
                                    : can_lead(situation.image, state, id));
  };
  Nodes candidates = state.replicas;
  if (has(candidates, state.leader)) {
    candidates.insert(candidates.begin() + (revision.election == Election::preferred ? 1 : 0),
                      state.leader);
  }
  std::erase_if(candidates, std::not_fn(is_candidate));

  const Nodes& complete = state.in_sync.empty() ? state.eligible_leaders : state.in_sync;
  const auto heir = std::ranges::find_first_of(candidates, complete);
  if (heir != candidates.end()) {
    state.leader = *heir;
    if (std::erase(state.eligible_leaders, *heir) > 0) {
      state.in_sync = {*heir};
    }
    return;
  }
  // Where logs cannot be compared, the last leader is likely to have the most, as Kafka assumes.
  const auto needs_no_report = [&](NodeId id) {
    return situation.sessions.cannot_report(id) ? id == last_known_leader(state)
                                                : state.replicas.size() == 1;
  };
  if (const auto unseen = std::ranges::find_if(candidates, needs_no_report);
      complete.empty() && unseen != candidates.end()) {
    state.leader = *unseen;
  } else {
    state.leader = accepts_any && !revision.recovered.is_set()
                       ? most_complete(situation.sessions, topic, index, candidates)
                       : revision.recovered;
  }
  if (state.leader.is_set()) {
    state.in_sync = {state.leader};
    state.eligible_leaders.clear();
    state.leader_recovery_state = leader_recovering;
  }
}

/// Nothing if they do not differ. Otherwise `state` gets its epochs.
std::optional<protocol::PartitionChangeRecord> difference(const PartitionState& before,
                                                          PartitionState& state, int16_t level) {
  protocol::PartitionChangeRecord change;
  bool differs = false;
  const auto note = [&](auto& field, auto PartitionState::* member) {
    if (state.*member != before.*member) {
      field = state.*member;
      differs = true;
    }
  };
  note(change.replicas, &PartitionState::replicas);
  note(change.isr, &PartitionState::in_sync);
  note(change.adding_replicas, &PartitionState::adding);
  note(change.removing_replicas, &PartitionState::removing);
  note(change.eligible_leader_replicas, &PartitionState::eligible_leaders);
  note(change.last_known_elr, &PartitionState::last_known_eligible);
  note(change.leader_recovery_state, &PartitionState::leader_recovery_state);
  if (level >= metadata::metadata_version::directories) {
    note(change.directories, &PartitionState::directories);
  }
  // A new epoch also fences a replica that has gone and, for old brokers, one that is out of sync.
  if (state.leader != before.leader || !has_all(state.replicas, before.replicas) ||
      (level < metadata::metadata_version::steady_leader_epochs &&
       !has_all(state.in_sync, before.in_sync))) {
    change.leader = state.leader;
    state.leader_epoch = state.leader_epoch.next();
  } else if (!differs) {
    return std::nullopt;
  }
  ++state.partition_epoch;
  return change;
}

} // namespace

Nodes without(Nodes nodes, const Nodes& unwanted) {
  std::erase_if(nodes, [&](NodeId id) { return has(unwanted, id); });
  return nodes;
}

Result<const metadata::Topic*> topic_with(const ClusterImage& image, const std::string& name,
                                          int32_t index) {
  const metadata::Topic* topic = image.topics.find(name);
  if (topic == nullptr || topic->find_partition(index) == nullptr) {
    return failure(ErrorCode::unknown_topic_or_partition, "the partition {}-{} does not exist",
                   name, index);
  }
  return topic;
}

Uuid directory_of(const PartitionState& state, NodeId broker) {
  const auto replica = std::ranges::find(state.replicas, broker);
  return replica != state.replicas.end() ? state.directories[replica - state.replicas.begin()]
                                         : Uuid();
}

bool can_lead(const ClusterImage& image, const PartitionState& state, NodeId broker) {
  return image.is_active(broker) && is_on_working_disk(image, state, broker);
}

bool needs_recovery(const PartitionState& state) {
  return !state.leader.is_set() && state.replicas.size() > 1 && state.eligible_leaders.empty() &&
         (state.in_sync.empty() || is_only_nominally_in_sync(state));
}

NodeId last_known_leader(const PartitionState& state) {
  const Nodes& last = is_only_nominally_in_sync(state) ? state.in_sync : state.last_known_eligible;
  return last.size() == 1 ? last[0] : NodeId();
}

const PartitionChanges::Rules& PartitionChanges::rules_of(const metadata::Topic& topic) {
  if (last_rules_.topic != &topic) {
    const Properties& own = situation_.image.configs_of(protocol::resource_type::topic, topic.name);
    const config::TopicSettings settings{situation_.settings, own};
    last_rules_ = {&topic,
                   std::min<size_t>(settings.get(config::topic_key::min_insync_replicas),
                                    topic.partitions[0].replicas.size()),
                   settings.get(config::topic_key::unclean_leader_election_enable)};
  }
  return last_rules_;
}

PartitionState PartitionChanges::revise(const metadata::Topic& topic, int32_t index,
                                        const PartitionEdit& revision) {
  const ClusterImage& image = situation_.image;
  const PartitionState& before = topic.partitions[index];
  const Rules& rules = rules_of(topic);
  const PartitionState known = as_known(before);
  PartitionState state = as_asked(image, known, revision);
  if (is_only_nominally_in_sync(before)) {
    state.in_sync.clear(); // Calling a move off names it again.
  }

  // With one broker there is nobody to choose from, so its replicas simply stay in sync.
  const bool is_only_choice =
      (!situation_.quorum.accepts_other_nodes || image.brokers.size() == 1) &&
      before.replicas.size() == 1 && !before.in_sync.empty();
  const bool tracks_eligible =
      image.feature_level(metadata::eligible_leaders_feature) > 0 && !is_only_choice;
  state.eligible_leaders = tracks_eligible && state.in_sync.size() < rules.min_in_sync
                               ? eligible_after(known, state, revision)
                               : Nodes();
  if (std::ranges::is_permutation(state.eligible_leaders, before.eligible_leaders)) {
    state.eligible_leaders = before.eligible_leaders;
  }
  elect(situation_, topic, index, revision,
        revision.election == Election::unclean ||
            (revision.election == Election::usual && rules.is_unclean),
        state);
  if (state.leader.is_set()) {
    state.last_known_eligible.clear();
  } else if (!tracks_eligible && state.in_sync.empty()) {
    keep_last_in_sync(before, revision, state);
  } else if (tracks_eligible && before.leader.is_set() && state.last_known_eligible.empty()) {
    state.last_known_eligible = {before.leader};
  }
  if (revision.has_lost_directory) {
    std::erase(state.last_known_eligible, revision.leaving);
  }

  if (auto change = difference(before, state, situation_.metadata_version())) {
    change->topic_id = topic.id;
    change->partition_id = index;
    const auto [place, is_first] = places_.try_emplace({&topic, index}, records_.size());
    (is_first ? records_.emplace_back() : records_[place->second]) = *std::move(change);
  }
  return state;
}

} // namespace beck::controller
