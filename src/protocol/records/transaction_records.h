#pragma once

#include "protocol/field.h"

// The records of __transaction_state: for each transactional id, all that is known of it.

namespace beck::protocol {

/// The levels of transaction.version.
namespace transaction_version {
constexpr int16_t flexible_records = 1;
constexpr int16_t bumps_epochs = 2;
} // namespace transaction_version

struct TransactionLogKey {
  static constexpr Schema schema{"TransactionLogKey", 0, 0, 0, never};

  std::string transactional_id;

  static void fields(auto& m, auto& v) { v(m.transactional_id, Field("TransactionalId")); }
};

struct TransactionLogValue {
  static constexpr Schema schema{"TransactionLogValue", 0, 0, 1, 1};

  struct Topic {
    std::string topic;
    std::vector<int32_t> partition_ids;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic"));
      v(m.partition_ids, Field("PartitionIds"));
    }
  };

  ProducerId producer_id{0};
  ProducerId previous_producer_id;
  ProducerId next_producer_id;
  ProducerEpoch producer_epoch{0};
  ProducerEpoch next_producer_epoch;
  int32_t transaction_timeout_ms = 0;
  int8_t transaction_status = 0;
  std::optional<std::vector<Topic>> transaction_partitions = std::vector<Topic>();
  int64_t transaction_last_update_timestamp_ms = 0;
  int64_t transaction_start_timestamp_ms = 0;
  int16_t client_transaction_version = 0;

  static void fields(auto& m, auto& v) {
    v(m.producer_id, Field("ProducerId"));
    v(m.previous_producer_id, Field("PreviousProducerId").since(1).tagged(0));
    v(m.next_producer_id, Field("NextProducerId").since(1).tagged(1));
    v(m.producer_epoch, Field("ProducerEpoch"));
    v(m.next_producer_epoch, Field("NextProducerEpoch").since(1).tagged(3));
    v(m.transaction_timeout_ms, Field("TransactionTimeoutMs"));
    v(m.transaction_status, Field("TransactionStatus"));
    v(m.transaction_partitions, Field("TransactionPartitions"));
    v(m.transaction_last_update_timestamp_ms, Field("TransactionLastUpdateTimestampMs"));
    v(m.transaction_start_timestamp_ms, Field("TransactionStartTimestampMs"));
    v(m.client_transaction_version, Field("ClientTransactionVersion").since(1).tagged(2));
  }
};

} // namespace beck::protocol
