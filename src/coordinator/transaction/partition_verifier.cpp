#include "coordinator/transaction/partition_verifier.h"

#include "base/clock.h"
#include "coordinator/inter_broker_sender.h"
#include "protocol/api/add_partitions_to_txn.h"
#include "protocol/topic_name.h"

namespace beck::coordinator {

using namespace protocol;

namespace {

using Request = AddPartitionsToTxnRequest;

constexpr Version is_for_brokers_since = 4;

PartitionVerifier::Refusals refuse_all(const PartitionVerifier::AddPartitions& asked,
                                       const Error& error) {
  PartitionVerifier::Refusals refusals;
  for (const TopicPartition& name : asked.partitions) {
    refusals.emplace(name, error);
  }
  return refusals;
}

PartitionVerifier::Refusals refusals_in(const Result<Request::Response>& response,
                                        const PartitionVerifier::AddPartitions& asked) {
  if (!response) {
    return refuse_all(asked, {ErrorCode::network_exception, response.error().message});
  }
  if (const ErrorCode code = response->error_code; code != ErrorCode::none) {
    // What this broker may not do is no news for its client.
    return refuse_all(asked, failure(code == ErrorCode::cluster_authorization_failed
                                         ? ErrorCode::invalid_txn_state
                                         : code,
                                     "the transaction's coordinator answers {}", error_name(code)));
  }
  // So stay those that it leaves out, or did not try because it has yet to hear of another topic.
  auto refusals = refuse_all(asked, {ErrorCode::coordinator_not_available});
  for (const auto& [id, topics] : response->results_by_transaction) {
    if (id != asked.id) {
      continue;
    }
    for (const auto& [topic, partitions] : topics) {
      for (const auto& [index, code] : partitions) {
        const auto entry = refusals.find({topic, index});
        if (entry != refusals.end() && code == ErrorCode::none) {
          refusals.erase(entry);
        } else if (entry != refusals.end() && code != ErrorCode::operation_not_attempted) {
          entry->second = {code};
        }
      }
    }
  }
  return refusals;
}

} // namespace

struct PartitionVerifier::PendingVerification {
  AddPartitions partitions_to_add;
  Callback<void(Refusals)> done;
  int64_t deadline_ms = 0;
};

PartitionVerifier::PartitionVerifier(const config::BrokerSettings& settings, BrokerDirectory& peers,
                                     TransactionCoordinator& local)
    : peers_(peers), local_(local),
      retry_delay_ms_(settings.get(config::key::add_partitions_to_txn_retry_backoff_ms)),
      max_retry_ms_(settings.get(config::key::add_partitions_to_txn_retry_backoff_max_ms)),
      sender_(std::make_unique<InterBrokerSender<Request>>(
          peers, rpc::SendOptions{is_for_brokers_since})) {}

PartitionVerifier::~PartitionVerifier() = default;

void PartitionVerifier::add_partitions(AddPartitions partitions_to_add,
                                       Callback<void(Refusals)> done) {
  auto question = std::make_shared<PendingVerification>(PendingVerification{
      std::move(partitions_to_add), std::move(done), steady_clock_ms() + max_retry_ms_});
  peers_.loop().post([this, question = std::move(question)] { ask(question); });
}

void PartitionVerifier::ask(const std::shared_ptr<PendingVerification>& question) {
  const AddPartitions& asked = question->partitions_to_add;
  const NodeId coordinator = peers_.coordinator_of(transaction_state_topic, asked.id);
  if (coordinator == peers_.self() || asked.id.empty()) {
    // That one waits for the markers of the transaction before.
    local_.add_partitions(std::move(question->partitions_to_add), std::move(question->done));
    return;
  }
  if (!coordinator.is_set()) {
    question->done(refuse_all(asked, {ErrorCode::coordinator_not_available}));
    return;
  }
  auto join = [question, &asked](Request& request) {
    auto& all = request.transactions;
    if (std::ranges::count(all, asked.id, &Request::Transaction::transactional_id) > 0) {
      return false;
    }
    all.push_back({asked.id, asked.producer.id, asked.producer.epoch, asked.only_verifies,
                   by_topic<Request::Topic>(asked.partitions)});
    return true;
  };
  sender_->send(coordinator, {join, [this, question](const Result<Request::Response>& response) {
                                on_answer(question,
                                          refusals_in(response, question->partitions_to_add));
                              }});
}

void PartitionVerifier::on_answer(const std::shared_ptr<PendingVerification>& question,
                                  Refusals refusals) {
  const bool is_ending = std::ranges::any_of(refusals, [](const auto& refusal) {
    return refusal.second.code == ErrorCode::concurrent_transactions;
  });
  if (is_ending && question->partitions_to_add.bumps_epoch &&
      steady_clock_ms() < question->deadline_ms) {
    peers_.scheduler().after(retry_delay_ms_, [this, question] { ask(question); });
  } else {
    question->done(std::move(refusals));
  }
}

} // namespace beck::coordinator
