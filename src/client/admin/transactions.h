#pragma once

#include "client/admin/leaders.h"
#include "protocol/api/list_transactions.h"

// What coordinators know of transactional ids (KIP-664).

namespace beck::client {

struct TransactionListing {
  NodeId coordinator;
  ProducerId producer_id;
  std::string state;
};

/// Asks every broker. The keys are the transactional ids.
Result<std::map<std::string, TransactionListing>>
list_transactions(Admin& admin, const protocol::ListTransactionsRequest& filters = {});

struct TransactionDescription {
  NodeId coordinator;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  std::string state;
  int32_t timeout_ms = 0;
  /// Of the last transaction, which may have ended.
  std::optional<int64_t> start_ms;
  /// Those that have yet to get a marker.
  Partitions partitions;
};

/// Fails with TRANSACTIONAL_ID_NOT_FOUND for an id that is new or has expired.
Result<TransactionDescription> describe_transaction(Admin& admin, const std::string& id);

/// Fences the id's producer, and returns once a transaction that it had open is aborted.
Status terminate_transaction(Admin& admin, const std::string& id);

} // namespace beck::client
