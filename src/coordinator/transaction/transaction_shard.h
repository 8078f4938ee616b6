#pragma once

#include "coordinator/transaction/transaction_filter.h"
#include "protocol/api/describe_transactions.h"
#include "record/transaction_marker.h"

#include <map>

namespace beck::coordinator {

/// The markers that a decided transaction still needs.
struct PendingMarkers {
  std::string id;
  record::TransactionMarker marker;
  std::set<TopicPartition> partitions;
  /// Of the shard that ordered them, which alone may be told the outcome.
  Lifetime::Watch shard;
};

/// What a shard needs of the broker around it.
class TransactionHost {
public:
  /// Fails, with a code after which clients try again, while none is at hand.
  virtual Result<ProducerId> new_producer_id() = 0;
  /// Tries each partition once, and then calls TransactionShard::on_markers, unless it
  /// learns that the id has a later coordinator.
  virtual void write_markers(PendingMarkers order) = 0;

protected:
  ~TransactionHost() = default;
};

/// The transactional ids that belong to one partition of __transaction_state.
///
/// Every operation on an id that is not empty fails with CONCURRENT_TRANSACTIONS while its markers
/// are being written, with INVALID_PRODUCER_ID_MAPPING for another producer's id, and with
/// PRODUCER_FENCED for another epoch.
class TransactionShard final : public StateMachine {
public:
  struct Limits {
    int64_t id_lifetime_ms = 0;
    int64_t expiry_interval_ms = 0;
    /// How long when_settled() waits.
    int64_t marker_wait_ms = 0;
  };
  using Step = Callback<void(const Result<Effects*>&)>;
  using Listed = std::vector<protocol::ListTransactionsResponse::Transaction>;
  using Described = protocol::DescribeTransactionsResponse::Transaction;

  /// One that is only replayed and read needs no host.
  TransactionShard() = default;
  TransactionShard(const Limits& limits, TransactionHost& host) : limits_(limits), host_(&host) {}

  Status apply(ByteView key, std::optional<ByteView> value) override;
  void on_loaded(Effects& effects) override;
  void on_unloaded(const Error& error) override;
  void on_timer(const std::string& key, Effects& effects) override;
  std::string subject_of(const std::string& timer) const override { return timer.substr(1); }

  // transaction_requests.cpp

  /// Gives the id to a new producer, or with `claimed` a new epoch to the one that has it. An open
  /// transaction is aborted first, and the caller must ask again.
  Result<ProducerIdentity> initialize(const std::string& id, int32_t timeout_ms,
                                      std::optional<ProducerIdentity> claimed, Effects& effects);
  /// Adds partitions to the open transaction, or opens one.
  Status add_partitions(const std::string& id, ProducerIdentity producer,
                        const std::set<TopicPartition>& partitions, bool bumps_epoch,
                        Effects& effects);
  /// Those of `partitions` that the open transaction lacks.
  Result<std::set<TopicPartition>> verify(const std::string& id, ProducerIdentity producer,
                                          std::set<TopicPartition> partitions) const;
  /// Decides the transaction, or confirms a decision to a producer that asks again. Returns who the
  /// producer is to be in the next.
  Result<ProducerIdentity> end(const std::string& id, ProducerIdentity producer, bool commits,
                               bool bumps_epoch, Effects& effects);

  // transaction_shard.cpp

  /// Runs `step` once the id has no markers outstanding, which may be now, or after
  /// Limits::marker_wait_ms. It gets an error if the shard is unloaded first.
  void when_settled(const std::string& id, Effects& effects, Step step);
  /// Completes the transaction, or has the partitions that `failed` tried again later.
  void on_markers(const std::string& id, std::set<TopicPartition> failed, Effects& effects);

  Described describe(const std::string& id) const;
  Listed list(const TransactionFilter& filter) const;

private:
  struct Entry {
    Transaction stored;
    // The rest is lost with the shard.
    /// The epoch from which the producer was last moved on, by which its retry is known.
    ProducerEpoch last_epoch;
    /// The partitions of a decided transaction that lack their marker.
    std::set<TopicPartition> unmarked;
    int64_t failed_rounds = 0;
    std::vector<Step> waiting;
    int64_t wait_ends_ms = 0;
  };

  /// Writes and applies the id's next record.
  Entry& store(const std::string& id, Transaction next, Effects& effects);
  Result<const Entry*> find_held_by(const std::string& id, ProducerIdentity producer) const;
  Status decide(const std::string& id, bool commits, bool bumps_epoch, Effects& effects);
  /// Aborts an open transaction against its producer's will.
  Status fence(const std::string& id, Effects& effects);
  void send_markers(const std::string& id, Effects& effects);
  void watch_timeout(const std::string& id, Effects& effects) const;
  void on_timeout(const std::string& id, Effects& effects);
  static void stop_waiting(Entry& entry, Effects& effects);
  void expire_ids(Effects& effects) const;

  const Limits limits_{};
  TransactionHost* const host_ = nullptr;
  std::map<std::string, Entry> entries_;
  Lifetime lifetime_;
};

} // namespace beck::coordinator
