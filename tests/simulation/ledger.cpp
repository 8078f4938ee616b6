#include "ledger.h"

#include "images.h"

namespace beck::simulation {

Ledger::Ledger(Stage& stage, ReplicaLogs& logs) : stage_(stage), logs_(logs) {
  const Image empty = builder_.publish();
  entries_[Offset(0)] = {.image = empty,
                         .image_digest = digest_of(*empty),
                         .membership = std::make_shared<quorum::VoterConfiguration>()};
}

void Ledger::witness(NodeId node, LeaderEpoch epoch, const record::Batch& batch) {
  if (batch.base_offset() == end()) {
    const Status extended = extend(node, epoch, batch);
    stage_.expect(static_cast<bool>(extended), "after the batch committed at offset {}, {}",
                  batch.base_offset(), extended ? "" : extended.error().message);
    return;
  }
  const auto known = entries_.find(batch.next_offset());
  stage_.expect(known != entries_.end() && known->second.is(batch),
                "committed records have changed: node {} commits a batch of epoch {} at offset {}",
                node, batch.leader_epoch(), batch.base_offset());
}

Status Ledger::extend(NodeId node, LeaderEpoch epoch, const record::Batch& batch) {
  stage_.note(Event::batch_committed, node);
  Entry entry = entries_.rbegin()->second;
  quorum::VoterConfiguration after =
      batch.is_control() ? membership() : quorum::VoterConfiguration();
  BECK_TRY(quorum::read_batch(
      batch, after, [this](Offset offset, ByteView value) { return apply(offset, value); }));
  if (!batch.is_control()) {
    entry.image = builder_.publish();
    entry.image_digest = digest_of(*entry.image);
    logs_.follow(image(), *entry.image);
  } else if (after.voters) {
    if (membership().voters) {
      note_voter_changes(node, *membership().voters, *after.voters);
    }
    entry.membership = std::make_shared<quorum::VoterConfiguration>(std::move(after));
  }
  entry.base_offset = batch.base_offset();
  entry.epoch = batch.leader_epoch();
  entry.crc = batch.stored_crc();
  entry.committed_in = epoch;
  entries_[batch.next_offset()] = std::move(entry);
  return check_partitions(image());
}

Status Ledger::apply(Offset offset, ByteView value) {
  BECK_ASSIGN(const auto record, metadata::decode_record(value));
  if (!record) {
    return failure("the record at offset {} is of no known type", offset);
  }
  std::visit(
      [&]<class Kind>(const Kind& each) {
        stage_.trace("  {} {}", offset, Kind::schema.name);
        if constexpr (std::same_as<Kind, protocol::EndTransactionRecord>) {
          stage_.note(Event::transaction);
        } else if constexpr (std::same_as<Kind, protocol::AbortTransactionRecord>) {
          stage_.note(Event::transaction_aborted);
        } else if constexpr (std::same_as<Kind, protocol::BrokerRegistrationChangeRecord>) {
          if (each.fenced > 0) {
            stage_.note(Event::broker_fenced);
          }
        } else if constexpr (std::same_as<Kind, protocol::PartitionChangeRecord>) {
          if (each.eligible_leader_replicas && !each.eligible_leader_replicas->empty()) {
            stage_.note(Event::eligible_leader_named);
          }
        }
      },
      *record);
  return builder_.apply(offset, *record);
}

void Ledger::note_voter_changes(NodeId leader, const quorum::Voters& before,
                                const quorum::Voters& after) {
  for (const quorum::Voter& voter : before.voters) {
    first_directories_.try_emplace(voter.voter_id, voter.voter_directory_id);
    const quorum::Voter* now = quorum::find_voter(after, voter.voter_id);
    if (now == nullptr) {
      stage_.note(voter.voter_id == leader ? Event::leader_removed : Event::voter_removed,
                  voter.voter_id);
    } else if (!quorum::are_alike(voter, *now)) {
      stage_.note(Event::voter_updated, voter.voter_id);
    }
  }
  for (const quorum::Voter& voter : after.voters) {
    if (quorum::find_voter(before, voter.voter_id) == nullptr) {
      const Uuid first =
          first_directories_.try_emplace(voter.voter_id, voter.voter_directory_id).first->second;
      stage_.note(first == voter.voter_directory_id ? Event::voter_added
                                                    : Event::wiped_voter_readmitted,
                  voter.voter_id);
    }
  }
}

} // namespace beck::simulation
