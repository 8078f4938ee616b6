#include "client/producer/transaction.h"

#include "protocol/api/add_partitions_to_txn.h"
#include "protocol/api/api_versions.h"
#include "protocol/api/end_txn.h"
#include "protocol/api/init_producer_id.h"

namespace beck::client {
namespace {

using namespace protocol;

// The first versions that mean the flow of transaction.version 2.
constexpr Version produce_version_2 = 12;
constexpr Version end_version_2 = 5;
/// Later versions are for brokers.
constexpr Version newest_add_partitions_version = 3;
/// For an abort, and for markers: the coordinator sees to both in the end, unasked.
constexpr CoordinatorChannel::Timeout short_wait{5'000};

SendOptions versions_for(bool has_version_2, Version first_of_version_2) {
  return has_version_2 ? SendOptions{first_of_version_2, first_of_version_2}
                       : SendOptions{.newest = static_cast<Version>(first_of_version_2 - 1)};
}

bool is_fencing(ErrorCode code) {
  return code == ErrorCode::producer_fenced || code == ErrorCode::invalid_producer_epoch ||
         code == ErrorCode::invalid_txn_state || code == ErrorCode::invalid_producer_id_mapping;
}

Status outcome_of(ErrorCode code) {
  return code == ErrorCode::none ? Status()
                                 : explain_fencing(broker_error(code, "the coordinator refused"));
}

Status outcome_of(const AddPartitionsToTxnResponse& response) {
  Status outcome;
  for (const auto& topic : response.results_by_topic) {
    for (const auto& partition : topic.partitions) {
      // That is said of the others when one partition is at fault.
      if (partition.error_code != ErrorCode::none &&
          (outcome || outcome.code() == ErrorCode::operation_not_attempted)) {
        outcome = outcome_of(partition.error_code)
                      .error()
                      .within(fmt::format("cannot add {}-{} to the transaction", topic.name,
                                          partition.partition_index));
      }
    }
  }
  return outcome;
}

} // namespace

Error explain_fencing(Error refusal) {
  if (is_fencing(refusal.code)) {
    refusal.message =
        fmt::format("fenced by another producer with this transactional id, or by the timeout ({})",
                    error_name(refusal.code));
  }
  return refusal;
}

Transaction::Transaction(Cluster& cluster, const ProducerSettings& settings, Events events)
    : settings_(settings), id_(*settings.transactional_id), events_(std::move(events)),
      channel_(cluster, id_), add_partitions_timer_(cluster.loop()),
      timeout_timer_(cluster.loop()) {}

void Transaction::begin(Done<> done) {
  Done<> report = [this, done = std::move(done)](const Status& begun) {
    done(begun ? begun : begun.error().within(fmt::format("cannot begin transaction '{}'", id_)));
  };
  const auto note_flow = [this](const ApiVersionsResponse& response) {
    has_version_2_ = std::ranges::any_of(response.finalized_features, [](const auto& feature) {
      return feature.name == "transaction.version" && feature.max_version_level >= 2;
    });
    return outcome_of(response.error_code);
  };
  channel_.call(ApiVersionsRequest{"beck", BECK_VERSION}, {}, max_block(), note_flow,
                [this, report = std::move(report)](const Status& asked) mutable {
                  if (asked) {
                    ask_for_producer_id(std::move(report));
                  } else {
                    report(asked);
                  }
                });
}

void Transaction::ask_for_producer_id(Done<> done) {
  const auto note_id = [this](const InitProducerIdResponse& response) -> Status {
    if (response.error_code == ErrorCode::invalid_transaction_timeout) {
      return failure(response.error_code,
                     "transaction.timeout.ms={} is above the broker's transaction.max.timeout.ms, "
                     "which is 900000 by default",
                     settings_.transaction_timeout_ms);
    }
    producer_id_ = response.producer_id;
    epoch_ = response.producer_epoch;
    return outcome_of(response.error_code);
  };
  channel_.call(InitProducerIdRequest{id_, settings_.transaction_timeout_ms}, {}, max_block(),
                note_id, std::move(done));
}

SendOptions Transaction::produce_versions() const {
  return versions_for(has_version_2_, produce_version_2);
}

bool Transaction::may_send_to(const TopicPartition& partition) {
  if (stage_ == Stage::unused) {
    stage_ = Stage::open;
    // The coordinator looks only now and then, and a producer without input would never hear.
    timeout_timer_.start(settings_.transaction_timeout_ms, [this] {
      events_.on_error(failure(ErrorCode::request_timed_out,
                               "not finished within transaction.timeout.ms={}",
                               settings_.transaction_timeout_ms));
    });
  }
  if (has_version_2_ || added_partitions_.contains(partition)) {
    return true;
  }
  // On the next turn, so that the partitions of one round share a request.
  if (new_partitions_.insert(partition).second && !std::exchange(is_adding_partitions_, true)) {
    add_partitions_timer_.start(0, [this] { add_partitions(); });
  }
  return false;
}

void Transaction::add_partitions() {
  AddPartitionsToTxnRequest request{
      .transactional_id = id_, .producer_id = producer_id_, .producer_epoch = epoch_};
  for (const auto& [topic, index] : new_partitions_) {
    if (request.topics.empty() || request.topics.back().name != topic) {
      request.topics.push_back({topic});
    }
    request.topics.back().partitions.push_back(index);
  }
  auto on_done = [this, asked = new_partitions_](const Status& added) {
    if (!added) {
      events_.on_error(added.error());
      return;
    }
    added_partitions_.insert(asked.begin(), asked.end());
    // Those that came meanwhile are offered again in the round that follows.
    new_partitions_.clear();
    is_adding_partitions_ = false;
    events_.on_partitions_added();
  };
  channel_.call(
      std::move(request), {.newest = newest_add_partitions_version},
      {settings_.delivery_timeout_ms, "delivery.timeout.ms"},
      [](const AddPartitionsToTxnResponse& response) { return outcome_of(response); },
      std::move(on_done));
}

void Transaction::end(bool commits, Done<> done) {
  add_partitions_timer_.cancel();
  timeout_timer_.cancel();
  if (stage_ == Stage::unused) {
    // The coordinator knows of no transaction until something is written.
    timeout_timer_.start(0, [done = std::move(done)] { done({}); });
    return;
  }
  stage_ = commits ? Stage::committing : Stage::aborting;
  auto on_decided = [this, commits, done = std::move(done)](const Status& decided) mutable {
    if (!decided) {
      // Whatever fences a producer also aborts its transaction.
      done(!commits && is_fencing(decided.code()) ? Status() : decided);
      return;
    }
    stage_ = commits ? Stage::committed : stage_;
    // The same request is answered with CONCURRENT_TRANSACTIONS until all markers are written.
    send_end(commits, short_wait, [done = std::move(done)](const Status&) { done({}); });
  };
  send_end(commits, commits ? max_block() : short_wait, std::move(on_decided));
}

void Transaction::send_end(bool commits, CoordinatorChannel::Timeout timeout, Done<> done) {
  channel_.call(
      EndTxnRequest{id_, producer_id_, epoch_, commits},
      versions_for(has_version_2_, end_version_2), timeout,
      [this](const EndTxnResponse& response) {
        if (response.error_code == ErrorCode::none && response.producer_id.is_set()) {
          next_identity_ = {response.producer_id, response.producer_epoch};
        }
        return outcome_of(response.error_code);
      },
      std::move(done));
}

void Transaction::begin_next() {
  if (next_identity_.first.is_set()) {
    std::tie(producer_id_, epoch_) = std::exchange(next_identity_, {});
  }
  stage_ = Stage::unused;
  added_partitions_.clear();
}

bool Transaction::is_in_doubt() const {
  return stage_ == Stage::committing && channel_.is_in_doubt();
}

} // namespace beck::client
