#pragma once

#include "coordinator/state_machine.h"

#include <set>

namespace beck::coordinator {

/// A producer's id together with its epoch.
struct ProducerIdentity {
  ProducerId id;
  ProducerEpoch epoch;

  bool operator==(const ProducerIdentity&) const = default;
};

/// The very last epoch is kept for the markers of a transaction in the one before it.
constexpr bool is_exhausted(ProducerEpoch epoch) {
  return epoch.value >= INT16_MAX - 1;
}

constexpr ProducerEpoch epoch_after(ProducerEpoch epoch) {
  return epoch.value < INT16_MAX ? epoch.next() : epoch;
}

/// What is stored of one transactional id: its producer, and that one's latest transaction.
///
///     empty → ongoing → prepare_commit or prepare_abort → complete_commit or complete_abort
///
/// A transaction is decided once its prepare record is committed, and complete once each of its
/// partitions has the marker.
struct Transaction {
  /// The numbers are those in the log. The last two are only ever in Kafka's memory.
  enum class State : int8_t {
    empty = 0,
    ongoing = 1,
    prepare_commit = 2,
    prepare_abort = 3,
    complete_commit = 4,
    complete_abort = 5,
    dead = 6,
    prepare_epoch_fence = 7,
  };

  ProducerIdentity producer;
  /// In the record before this one.
  ProducerId previous_id;
  /// Takes over on completion, when the epochs of an id have run out.
  ProducerId next_id;
  State state = State::empty;
  /// It ends with a new epoch (KIP-890).
  bool bumps_epoch = false;
  int32_t timeout_ms = 0;
  int64_t start_ms = -1;
  int64_t update_ms = -1;
  std::set<TopicPartition> partitions;

  bool is_prepared() const {
    return state == State::prepare_commit || state == State::prepare_abort;
  }
  bool is_at_rest() const { return state != State::ongoing && !is_prepared(); }
  /// Once it is decided.
  bool commits() const { return state == State::prepare_commit || state == State::complete_commit; }
  /// Who goes on once it is complete.
  ProducerIdentity successor() const {
    return next_id.is_set() ? ProducerIdentity{next_id, ProducerEpoch(0)} : producer;
  }
};

/// As Kafka's tools print it.
std::string_view name_of(Transaction::State state);
std::optional<Transaction::State> transaction_state_named(std::string_view name);

/// A record of __transaction_state. With no transaction it is a tombstone.
struct TransactionChange {
  std::string id;
  std::optional<Transaction> transaction;
};

/// `feature_level` is the cluster's transaction.version.
Record encode_transaction(const TransactionChange& change, int16_t feature_level);
/// Nothing for a type of record that a newer Kafka wrote.
Result<std::optional<TransactionChange>> decode_transaction(ByteView key,
                                                            std::optional<ByteView> value);

/// Fills a list of `{topic, indexes}`, whatever those are called.
template <class Topic> std::vector<Topic> by_topic(const std::set<TopicPartition>& partitions) {
  std::vector<Topic> topics;
  const std::string* last = nullptr;
  for (const TopicPartition& partition : partitions) {
    if (last == nullptr || *last != partition.topic) {
      topics.push_back({partition.topic});
    }
    last = &partition.topic;
    auto& [name, indexes] = topics.back();
    indexes.push_back(partition.partition);
  }
  return topics;
}

} // namespace beck::coordinator
