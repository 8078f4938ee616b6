#pragma once

#include "controller/decisions.h"

namespace beck::controller {

/// A leader that was elected uncleanly is in this state until it reports otherwise (KIP-704).
constexpr int8_t leader_recovering = 1;

enum class Election : uint8_t {
  /// The leader stays if it can. A replica that may lack records leads only if its topic allows.
  usual,
  /// The same, whatever the topic allows.
  clean,
  preferred,
  unclean,
};

/// What is to be different in a partition. Its leader and its eligible leader replicas (ELR,
/// KIP-966) follow from that.
struct PartitionEdit {
  std::optional<std::vector<NodeId>> replicas;
  std::optional<std::vector<NodeId>> in_sync;
  std::optional<std::vector<NodeId>> adding;
  std::optional<std::vector<NodeId>> removing;
  std::optional<int8_t> recovery_state;
  std::map<NodeId, Uuid> directories;
  Election election = Election::usual;
  /// It is no longer in sync, and cannot lead.
  NodeId leaving;
  /// That one may have lost records too, so that it is not eligible either (KIP-966).
  bool may_have_lost_data = false;
  /// It has lost the replica's directory, so that it is not the last known leader either.
  bool has_lost_directory = false;
  /// It can lead, although the image has it fenced.
  NodeId arriving;
  /// The leader that an unclean recovery has chosen.
  NodeId recovered;
};

/// Adds the PartitionChangeRecords of one decision to its records. Each revision starts from the
/// image, so a partition's last takes the place of any before.
class PartitionChanges {
public:
  PartitionChanges(const DecisionContext& situation, Records& records)
      : situation_(situation), records_(records) {}

  /// Gives what the partition, which exists, would then be, with its new epochs.
  metadata::PartitionState revise(const metadata::Topic& topic, int32_t index,
                                  const PartitionEdit& revision);

  /// The same for each partition of whose state `is_concerned` holds.
  void revise_all(const auto& is_concerned, const PartitionEdit& revision) {
    for (const metadata::Topic* topic : situation_.image.all_topics()) {
      for (int32_t index = 0; index < std::ssize(topic->partitions); ++index) {
        if (is_concerned(topic->partitions[index])) {
          revise(*topic, index, revision);
        }
      }
    }
  }

  bool is_revised(const metadata::Topic& topic, int32_t index) const {
    return places_.contains({&topic, index});
  }
  size_t min_in_sync(const metadata::Topic& topic) { return rules_of(topic).min_in_sync; }
  bool allows_unclean_election(const metadata::Topic& topic) { return rules_of(topic).is_unclean; }

private:
  struct Rules {
    const metadata::Topic* topic = nullptr;
    size_t min_in_sync = 1;
    bool is_unclean = false;
  };

  const Rules& rules_of(const metadata::Topic& topic);

  const DecisionContext& situation_;
  Records& records_;
  Rules last_rules_;
  std::map<std::pair<const metadata::Topic*, int32_t>, size_t> places_;
};

std::vector<NodeId> without(std::vector<NodeId> nodes, const std::vector<NodeId>& unwanted);

/// Fails with UNKNOWN_TOPIC_OR_PARTITION unless the topic has that partition.
Result<const metadata::Topic*> topic_with(const metadata::ClusterImage& image,
                                          const std::string& name, int32_t index);

/// The directory of a broker's replica. Unset if it has none.
Uuid directory_of(const metadata::PartitionState& state, NodeId broker);

/// Whether the broker is active, and has the replica on a working disk.
bool can_lead(const metadata::ClusterImage& image, const metadata::PartitionState& state,
              NodeId broker);

/// Whether it has no leader, and none of its several replicas is known to be complete (KIP-966).
bool needs_recovery(const metadata::PartitionState& state);
/// Of a partition without a leader. Unset too if that broker has since lost the replica's
/// directory.
NodeId last_known_leader(const metadata::PartitionState& state);

} // namespace beck::controller
