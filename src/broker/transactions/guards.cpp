#include "broker/authorization.h"
#include "broker/transactions/services.h"
#include "protocol/api/add_offsets_to_txn.h"
#include "protocol/api/add_partitions_to_txn.h"
#include "protocol/api/describe_transactions.h"
#include "protocol/api/end_txn.h"
#include "protocol/api/init_producer_id.h"
#include "protocol/api/list_transactions.h"
#include "protocol/api/write_txn_markers.h"

#include <algorithm>

// What producer ids and transactions need. AddPartitionsToTxn's handler checks its topics.

namespace beck::broker {

using namespace protocol;

namespace {

Status check_owns(const security::Access& access, const std::string& transactional_id) {
  return access.check(Operation::write, ResourceType::transactional_id, transactional_id);
}

} // namespace

template <> Refusal<InitProducerIdRequest> guard(TransactionCall<InitProducerIdRequest>& call) {
  Status allowed;
  if (const auto& id = call.request.transactional_id) {
    allowed = check_owns(call.access, *id);
  } else if (!call.access.allows_on_some(Operation::write, ResourceType::topic)) {
    allowed = call.access.check_on_cluster(Operation::idempotent_write);
  }
  return allowed ? Refusal<InitProducerIdRequest>()
                 : InitProducerIdResponse{0, allowed.code(), ProducerId(), ProducerEpoch()};
}

template <>
Refusal<AddPartitionsToTxnRequest> guard(TransactionCall<AddPartitionsToTxnRequest>& call) {
  constexpr Version is_for_brokers_since = 4;
  if (call.version() >= is_for_brokers_since) {
    return refuse_unless(call, call.access.check_on_cluster(Operation::cluster_action));
  }
  const Status allowed = check_owns(call.access, call.request.transactional_id);
  if (allowed) {
    return std::nullopt;
  }
  AddPartitionsToTxnResponse response;
  for (const auto& topic : call.request.topics) {
    response.results_by_topic.push_back({topic.name});
    refuse_partitions(response.results_by_topic.back(), topic.partitions, allowed.error());
  }
  return response;
}

template <> Refusal<AddOffsetsToTxnRequest> guard(TransactionCall<AddOffsetsToTxnRequest>& call) {
  const Status owns = check_owns(call.access, call.request.transactional_id);
  return refuse_unless(
      call,
      owns ? call.access.check(Operation::read, ResourceType::group, call.request.group_id) : owns);
}

template <> Refusal<EndTxnRequest> guard(TransactionCall<EndTxnRequest>& call) {
  return refuse_unless(call, check_owns(call.access, call.request.transactional_id));
}

template <> Refusal<WriteTxnMarkersRequest> guard(TransactionCall<WriteTxnMarkersRequest>& call) {
  // An operator may abort a transaction that hangs (KIP-664).
  const Status allowed = call.access.allows_on_cluster(Operation::alter)
                             ? Status()
                             : call.access.check_on_cluster(Operation::cluster_action);
  if (allowed) {
    return std::nullopt;
  }
  WriteTxnMarkersResponse response;
  for (const auto& marker : call.request.markers) {
    response.markers.push_back({marker.producer_id});
    for (const auto& [name, indexes] : marker.topics) {
      response.markers.back().topics.push_back({name});
      refuse_partitions(response.markers.back().topics.back(), indexes, allowed.error());
    }
  }
  return response;
}

template <>
Refusal<DescribeTransactionsRequest> guard(TransactionCall<DescribeTransactionsRequest>& call) {
  filter_authorized(
      call, call.request.transactional_ids,
      [&](const std::string& id) {
        return call.access.check(Operation::describe, ResourceType::transactional_id, id);
      },
      [](auto& response, const std::string& id, const Error& error) {
        response.transaction_states.push_back({error.code, id});
      });
  amend(call, [access = call.access](DescribeTransactionsResponse& response) {
    for (auto& transaction : response.transaction_states) {
      std::erase_if(transaction.topics, [&](const auto& each) {
        return !access.allows(Operation::describe, ResourceType::topic, each.topic);
      });
    }
  });
  return std::nullopt;
}

template <> Refusal<ListTransactionsRequest> guard(TransactionCall<ListTransactionsRequest>& call) {
  amend(call, [access = call.access](ListTransactionsResponse& response) {
    std::erase_if(response.transaction_states, [&](const auto& each) {
      return !access.allows(Operation::describe, ResourceType::transactional_id,
                            each.transactional_id);
    });
  });
  return std::nullopt;
}

} // namespace beck::broker
