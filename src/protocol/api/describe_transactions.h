#pragma once

#include "protocol/field.h"

// Shows what a coordinator knows of transactional ids.

namespace beck::protocol {

struct DescribeTransactionsResponse;

struct DescribeTransactionsRequest {
  static constexpr Schema schema{"DescribeTransactionsRequest", 65, 0, 0, 0};
  using Response = DescribeTransactionsResponse;

  std::vector<std::string> transactional_ids;

  static void fields(auto& m, auto& v) { v(m.transactional_ids, Field("TransactionalIds")); }
};

struct DescribeTransactionsResponse {
  static constexpr Schema schema{"DescribeTransactionsResponse", 65, 0, 0, 0};

  struct Topic {
    std::string topic;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.topic, Field("Topic"));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct Transaction {
    ErrorCode error_code = ErrorCode::none;
    std::string transactional_id;
    std::string transaction_state;
    int32_t transaction_timeout_ms = 0;
    int64_t transaction_start_time_ms = 0;
    ProducerId producer_id{0};
    ProducerEpoch producer_epoch{0};
    std::vector<Topic> topics;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.transactional_id, Field("TransactionalId"));
      v(m.transaction_state, Field("TransactionState"));
      v(m.transaction_timeout_ms, Field("TransactionTimeoutMs"));
      v(m.transaction_start_time_ms, Field("TransactionStartTimeMs"));
      v(m.producer_id, Field("ProducerId"));
      v(m.producer_epoch, Field("ProducerEpoch"));
      v(m.topics, Field("Topics"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Transaction> transaction_states;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.transaction_states, Field("TransactionStates"));
  }
};

} // namespace beck::protocol
