#pragma once

#include <array>
#include <cstdint>

namespace beck::simulation {

/// What a run can exercise. Many seeds together must come to each of these.
// clang-format off
#define BECK_SIMULATION_EVENTS(X) \
  X(message_lost) X(message_delayed) X(request_duplicated) X(partition) X(one_way_cut) X(pause) \
  X(kill) X(power_cut) X(blackout) X(crash_within_step) X(disk_error) X(graceful_stop) X(wipe) \
  X(ambush) \
  X(vote) X(election) X(first_commit_of_leader) X(batch_committed) X(truncation) \
  X(snapshot_taken) X(snapshot_installed) X(start_from_snapshot) \
  X(voters_written) X(voter_added) X(voter_removed) X(leader_removed) X(voter_updated) \
  X(request_to_join) X(wiped_voter_readmitted) X(upgrade_to_dynamic) X(voters_acknowledged) \
  X(transaction) X(transaction_aborted) \
  X(broker_registered) X(broker_fenced) X(controlled_shutdown) X(producer_ids_allocated) \
  X(topic_created) X(topic_deleted) X(config_changed) X(in_sync_set_changed) X(reassignment) \
  X(leader_elected_on_request) X(eligible_leader_named) \
  X(replicas_wiped) X(replicas_rolled_back) X(unclean_recovery)
// clang-format on

#define BECK_ENUMERATOR(name) name,
#define BECK_SPELLING(name) #name,
enum class Event : uint8_t { BECK_SIMULATION_EVENTS(BECK_ENUMERATOR) };
constexpr std::array event_names{BECK_SIMULATION_EVENTS(BECK_SPELLING)};
#undef BECK_ENUMERATOR
#undef BECK_SPELLING

/// How often each has happened.
using Tally = std::array<int64_t, event_names.size()>;

} // namespace beck::simulation
