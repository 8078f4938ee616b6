#include "protocol/api/add_partitions_to_txn.h"

#include "broker/joined_reply.h"
#include "broker/transactions/fencing_code.h"
#include "broker/transactions/services.h"
#include "coordinator/transaction/transaction_coordinator.h"
#include "protocol/topic_name.h"

namespace beck::broker {

using namespace protocol;

namespace {

using coordinator::TransactionCoordinator;
using Results = std::vector<AddPartitionsToTxnResponse::TopicResult>;
using AddPartitionsReply = JoinedReply<TransactionCall<AddPartitionsToTxnRequest>>;

constexpr Version add_partitions_to_txn_knows_fencing_since = 2;
constexpr Version is_for_brokers_since = 4;

/// One entry for each partition, with the code that `verdict(partition)` gives.
Results results_for(const std::set<TopicPartition>& partitions, const auto& verdict) {
  Results results;
  for (const TopicPartition& name : partitions) {
    if (results.empty() || results.back().name != name.topic) {
      results.push_back({name.topic});
    }
    results.back().partitions.push_back({name.partition, verdict(name)});
  }
  return results;
}

ErrorCode check(const metadata::ClusterImage& image, const security::Access& access,
                const TopicPartition& name, bool is_from_broker) {
  if (!is_from_broker &&
      (is_internal_topic(name.topic) ||
       !access.check(security::Operation::write, security::ResourceType::topic, name.topic))) {
    return ErrorCode::topic_authorization_failed;
  }
  const metadata::Topic* topic = image.topics.find(name.topic);
  return topic != nullptr && name.partition >= 0 && name.partition < std::ssize(topic->partitions)
             ? ErrorCode::operation_not_attempted
             : ErrorCode::unknown_topic_or_partition;
}

void add_partitions(const AddPartitionsReply& reply,
                    const AddPartitionsToTxnRequest::Transaction& transaction, Results& results) {
  const bool is_from_broker = reply->call.version() >= is_for_brokers_since;
  const auto view = reply->call.services.view();
  const auto verdict = [&](const TopicPartition& name) {
    return check(*view->image, reply->call.access, name, is_from_broker);
  };
  std::set<TopicPartition> partitions;
  bool are_all_sound = true;
  for (const AddPartitionsToTxnRequest::Topic& topic : transaction.topics) {
    for (const int32_t index : topic.partitions) {
      are_all_sound &= verdict(*partitions.insert({topic.name, index}).first) ==
                       ErrorCode::operation_not_attempted;
    }
  }
  if (!are_all_sound) {
    results = results_for(partitions, verdict);
    return;
  }
  reply->call.services.transactions.add_partitions(
      {transaction.transactional_id,
       {transaction.producer_id, transaction.producer_epoch},
       partitions,
       transaction.verify_only,
       is_from_broker},
      reply.part([reply, &results, partitions](const TransactionCoordinator::Refusals& refusals) {
        results = results_for(partitions, [&](const TopicPartition& name) {
          const auto refused = refusals.find(name);
          return refused == refusals.end()
                     ? ErrorCode::none
                     : with_fencing_known(reply->call.version() >=
                                              add_partitions_to_txn_knows_fencing_since,
                                          refused->second.code);
        });
      }));
}

} // namespace

template <> void handle(TransactionCall<AddPartitionsToTxnRequest> call) {
  const bool is_from_broker = call.version() >= is_for_brokers_since;
  if (is_from_broker) {
    call.waive_quotas();
  }
  const JoinedReply reply(std::move(call));
  const AddPartitionsToTxnRequest& request = reply->call.request;
  if (!is_from_broker) {
    add_partitions(reply,
                   {request.transactional_id, request.producer_id, request.producer_epoch, false,
                    request.topics},
                   reply->response.results_by_topic);
  }
  auto& results = reply->response.results_by_transaction;
  results.reserve(request.transactions.size());
  for (const AddPartitionsToTxnRequest::Transaction& transaction : request.transactions) {
    results.push_back({transaction.transactional_id});
    add_partitions(reply, transaction, results.back().topic_results);
  }
  reply.close();
}

} // namespace beck::broker
