#include "protocol/api/add_offsets_to_txn.h"

#include "broker/auto_creation.h"
#include "broker/transactions/fencing_code.h"
#include "broker/transactions/services.h"
#include "coordinator/transaction/transaction_coordinator.h"
#include "protocol/topic_name.h"

namespace beck::broker {

using namespace protocol;

namespace {

constexpr Version add_offsets_to_txn_knows_fencing_since = 2;

void add_offsets(TransactionCall<AddOffsetsToTxnRequest> call) {
  const AddOffsetsToTxnRequest request = call.request;
  const TransactionServices& services = call.services;
  const auto view = services.view();
  const metadata::Topic* topic = view->image->topics.find(offsets_topic);
  if (topic == nullptr) {
    call.reply({.error_code = ErrorCode::coordinator_not_available});
    return;
  }
  const TopicPartition name{topic->name,
                            coordinator::shard_of(request.group_id, topic->partitions.size())};
  services.transactions.add_partitions(
      {request.transactional_id, {request.producer_id, request.producer_epoch}, {name}},
      [call = std::move(call)](const auto& refusals) mutable {
        const ErrorCode code = refusals.empty() ? ErrorCode::none : refusals.begin()->second.code;
        call.reply({.error_code = with_fencing_known(
                        call.version() >= add_offsets_to_txn_knows_fencing_since, code)});
      });
}

} // namespace

template <> void handle(TransactionCall<AddOffsetsToTxnRequest> call) {
  const TransactionServices& services = call.services;
  // Which partition the group belongs to is known only once there are partitions.
  services.auto_creation.with_internal_topic(
      offsets_topic, [call = std::move(call)]() mutable { add_offsets(std::move(call)); });
}

} // namespace beck::broker
