#pragma once

#include "client/producer/coordinator_channel.h"
#include "client/producer/producer_settings.h"

#include <set>

namespace beck::client {

/// A producer's current transaction, as its coordinator is told of it.
///
/// With transaction.version 2 a leader adds a partition to the transaction when it is first written
/// to, and the end brings a new epoch (KIP-890). In the older flow the client sends
/// AddPartitionsToTxn beforehand.
class Transaction {
public:
  struct Events {
    /// may_send_to() may answer differently.
    Task on_partitions_added;
    /// It can only be aborted now.
    Callback<void(const Error&)> on_error;
  };

  /// The references outlive it, and the settings have a transactional id.
  Transaction(Cluster& cluster, const ProducerSettings& settings, Events events);

  /// Takes the transactional id, which fences whoever had it and aborts what they left open.
  void begin(Done<> done);

  ProducerId producer_id() const { return producer_id_; }
  ProducerEpoch epoch() const { return epoch_; }
  /// By these a leader tells which flow the producer follows.
  SendOptions produce_versions() const;

  /// Whether the partition may be written to. If not, it is added. The first call starts the
  /// clock of transaction.timeout.ms.
  bool may_send_to(const TopicPartition& partition);

  // No batch may be in flight. Each waits a little for the markers, so that a consumer that starts
  // afterwards finds the transaction ended.
  void commit(Done<> done) { end(true, std::move(done)); }
  void abort(Done<> done) { end(false, std::move(done)); }

  /// After a commit: what is written from now on is another transaction.
  void begin_next();

  /// Whether a commit has been asked for and may have happened, though none was confirmed.
  bool is_in_doubt() const;
  /// Whether the coordinator has confirmed the commit.
  bool is_committed() const { return stage_ == Stage::committed; }

private:
  enum class Stage : uint8_t { unused, open, committing, committed, aborting };

  void ask_for_producer_id(Done<> done);
  void add_partitions();
  void end(bool commits, Done<> done);
  void send_end(bool commits, CoordinatorChannel::Timeout timeout, Done<> done);
  CoordinatorChannel::Timeout max_block() const { return {settings_.max_block_ms, "max.block.ms"}; }

  const ProducerSettings& settings_;
  const std::string& id_;
  Events events_;
  CoordinatorChannel channel_;
  Stage stage_ = Stage::unused;
  bool has_version_2_ = false;
  ProducerId producer_id_;
  ProducerEpoch epoch_;
  /// Those of the next transaction.
  std::pair<ProducerId, ProducerEpoch> next_identity_;
  std::set<TopicPartition> added_partitions_;
  std::set<TopicPartition> new_partitions_;
  bool is_adding_partitions_ = false;
  net::Timer add_partitions_timer_;
  net::Timer timeout_timer_;
};

/// Gives the likely causes of a refusal that means that the transaction is no longer this
/// producer's. Other errors stay as they are.
Error explain_fencing(Error refusal);

} // namespace beck::client
