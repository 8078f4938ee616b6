#include "plan.h"

namespace beck::simulation {

Plan::Plan(Chance& chance) {
  using enum QuorumKind;
  kind = chance.one_of({fixed, fixed, dynamic, dynamic, dynamic, upgrading});
  voters = chance.one_of({1, 3, 3, 3, 3, 5});
  spares = kind == fixed ? 0 : chance.one_of({0, 1, voters == 1 ? 2 : 0});
  observers = chance.one_of({0, 0, 1});
  has_original = voters == 1 && chance.percent(50);
  if (kind == dynamic && voters >= 3 && chance.percent(30)) {
    wiped = NodeId(3);
  }

  tuning.election_timeout_ms = tuning.election_backoff_max_ms = chance.one_of({150, 200, 300});
  tuning.fetch_timeout_ms = 2 * beat_ms();
  tuning.request_timeout_ms = chance.between(1, 2) * beat_ms();
  tuning.retry_backoff_ms = chance.one_of({20, 50});
  tuning.fetch_max_bytes = chance.one_of<int32_t>({1, 1, 600, mebibyte, mebibyte});
  tuning.snapshot_max_bytes = chance.one_of<int32_t>({400, mebibyte});
  tuning.auto_join = kind != fixed && chance.percent(35);
  snapshots.max_bytes = chance.one_of<int64_t>({700, 1500, 3000, INT64_MAX, INT64_MAX});
  snapshots.max_interval_ms = chance.one_of<int64_t>({0, 0, 0, 6 * beat_ms()});
  max_batch_bytes = chance.one_of<size_t>({60, 200, 4 * mebibyte, 4 * mebibyte});
  has_eligible_leaders = chance.percent(75);
  first_broker = chance.one_of({1, 101});

  max_latency_ms = chance.one_of({2, 10, 10, 50});
  loss_percent = chance.one_of({0, 0, 1, 5});
  delay_percent = chance.one_of({0, 1, 4});
  duplicate_percent = chance.one_of({0, 2, 10});
  storm_ms = chance.one_of({6, 8, 10, 10, 20}) * beat_ms();
  fault_interval_ms = chance.one_of({1, 1, 2, 5}) * beat_ms();
  request_interval_ms = beat_ms() / chance.one_of({1, 2, 3});
}

controller::ControllerOptions Plan::options_of(const quorum::ReplicaKey& node) const {
  using quorum::CopyKind;
  const bool is_controller = node.id.value <= controllers();
  const bool is_lone = is_controller && has_original && node.id == NodeId(1);
  quorum::MemberOptions member{.cluster_id = cluster_id,
                               .self = node,
                               .copy_kind = is_lone         ? CopyKind::only_copy
                                            : is_controller ? CopyKind::replica
                                                            : CopyKind::cache,
                               .may_vote = is_controller,
                               .forms_own_quorum = is_lone,
                               .buffers_when_disk_is_full = is_lone,
                               .searches_for_rivals = is_controller && !is_lone,
                               .listener_name = listener_name,
                               .endpoints =
                                   is_controller ? endpoints_of(node.id) : quorum::Endpoints(),
                               .tuning = tuning,
                               .snapshots = snapshots};
  for (NodeId id(1); id.value <= controllers(); id = id.next()) {
    if (kind != QuorumKind::dynamic && id.value <= voters) {
      member.static_voters.voters.push_back({id, Uuid(), endpoints_of(id)});
    }
    if (kind != QuorumKind::fixed) {
      member.bootstrap.push_back(address_of(id));
    }
  }
  return {.member = std::move(member),
          .settings = {{"broker.session.timeout.ms", std::to_string(3 * beat_ms())},
                       {"leader.imbalance.check.interval.seconds", "1"}},
          .max_batch_bytes = max_batch_bytes,
          .refuses_cluster_directory = is_lone,
          .checks_cluster_features = !is_lone,
          .may_fence_own_broker = !is_lone};
}

std::string Plan::to_string() const {
  constexpr const char* kinds[] = {"static", "dynamic", "upgrading"};
  return fmt::format(
      "a {} quorum; voters {}, spares {}, observers {}, original {}, wiped {}, auto-join {}; "
      "election timeout {} ms, latency {} ms; bytes: fetch {}, batch {}, between snapshots {}",
      kinds[static_cast<size_t>(kind)], voters, spares, observers, has_original, wiped,
      tuning.auto_join, beat_ms(), max_latency_ms, tuning.fetch_max_bytes, max_batch_bytes,
      snapshots.max_bytes);
}

Address address_of(NodeId node) {
  return {"node", static_cast<uint16_t>(node.value)};
}

quorum::Endpoints endpoints_of(NodeId node) {
  const Address address = address_of(node);
  return {{listener_name, address.host, address.port}};
}

} // namespace beck::simulation
