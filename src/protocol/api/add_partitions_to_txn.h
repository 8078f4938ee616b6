#pragma once

#include "protocol/field.h"

// Enrols partitions in a transaction. Clients send versions up to 3, and brokers the later ones.

namespace beck::protocol {

struct AddPartitionsToTxnResponse;

struct AddPartitionsToTxnRequest {
  static constexpr Schema schema{"AddPartitionsToTxnRequest", 24, 0, 5, 3};
  using Response = AddPartitionsToTxnResponse;

  struct Topic {
    std::string name;
    std::vector<int32_t> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
    }
  };

  struct Transaction {
    std::string transactional_id;
    ProducerId producer_id{0};
    ProducerEpoch producer_epoch{0};
    bool verify_only = false;
    std::vector<Topic> topics;

    static void fields(auto& m, auto& v) {
      v(m.transactional_id, Field("TransactionalId"));
      v(m.producer_id, Field("ProducerId"));
      v(m.producer_epoch, Field("ProducerEpoch"));
      v(m.verify_only, Field("VerifyOnly"));
      v(m.topics, Field("Topics"));
    }
  };

  std::vector<Transaction> transactions;
  std::string transactional_id;
  ProducerId producer_id{0};
  ProducerEpoch producer_epoch{0};
  std::vector<Topic> topics;

  static void fields(auto& m, auto& v) {
    v(m.transactions, Field("Transactions").since(4));
    v(m.transactional_id, Field("V3AndBelowTransactionalId").until(3));
    v(m.producer_id, Field("V3AndBelowProducerId").until(3));
    v(m.producer_epoch, Field("V3AndBelowProducerEpoch").until(3));
    v(m.topics, Field("V3AndBelowTopics").until(3));
  }
};

struct AddPartitionsToTxnResponse {
  static constexpr Schema schema{"AddPartitionsToTxnResponse", 24, 0, 5, 3};

  struct PartitionResult {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& m, auto& v) {
      v(m.partition_index, Field("PartitionIndex"));
      v(m.error_code, Field("PartitionErrorCode"));
    }
  };

  struct TopicResult {
    std::string name;
    std::vector<PartitionResult> partitions;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("ResultsByPartition"));
    }
  };

  struct TransactionResult {
    std::string transactional_id;
    std::vector<TopicResult> topic_results;

    static void fields(auto& m, auto& v) {
      v(m.transactional_id, Field("TransactionalId"));
      v(m.topic_results, Field("TopicResults"));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<TransactionResult> results_by_transaction;
  std::vector<TopicResult> results_by_topic;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.error_code, Field("ErrorCode").since(4));
    v(m.results_by_transaction, Field("ResultsByTransaction").since(4));
    v(m.results_by_topic, Field("ResultsByTopicV3AndBelow").until(3));
  }
};

} // namespace beck::protocol
