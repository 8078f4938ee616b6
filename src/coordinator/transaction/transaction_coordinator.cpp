#include "coordinator/transaction/transaction_coordinator.h"

#include "coordinator/transaction/marker_sender.h"
#include "protocol/topic_name.h"

namespace beck::coordinator {

namespace {

/// Sent when its last holder lets go. Unlike a Responder it keeps an outcome that is committed,
/// even if the shard is then lost while it waits for markers.
template <class Response> struct Answer {
  Callback<void(Result<Response>)> send;
  std::optional<Result<Response>> outcome;

  explicit Answer(Callback<void(Result<Response>)> to) : send(std::move(to)) {}
  Answer(const Answer&) = delete;
  ~Answer() { send(std::move(outcome).value_or(Refusal::error())); }
};

/// Longer than it takes to fence a dead follower, and shorter than clients wait for an answer.
constexpr int64_t write_timeout_ms = 15'000;

} // namespace

TransactionCoordinator::TransactionCoordinator(const config::BrokerSettings& settings, Peers& peers,
                                               Executor& worker, MarkerWriter markers,
                                               Callback<Result<ProducerId>()> new_producer_id)
    : markers_(std::make_unique<MarkerSender>(peers, markers)),
      new_producer_id_(std::move(new_producer_id)),
      max_timeout_ms_(settings.number("transaction.max.timeout.ms")),
      runtime_(
          protocol::transaction_state_topic,
          [host = static_cast<TransactionHost*>(this),
           limits =
               TransactionShard::Limits{
                   settings.number("transactional.id.expiration.ms"),
                   settings.number("transaction.remove.expired.transaction.cleanup.interval.ms"),
                   settings.number("add.partitions.to.txn.retry.backoff.max.ms")}] {
            return std::make_unique<TransactionShard>(limits, *host);
          },
          write_timeout_ms, peers.loop(), worker) {}

TransactionCoordinator::~TransactionCoordinator() = default;

template <class Response, class Operate>
void TransactionCoordinator::run(const std::string& id, Callback<void(Result<Response>)> done,
                                 Operate operate) {
  if (id.empty()) {
    done(Error{ErrorCode::invalid_request, "a transactional id cannot be empty"});
    return;
  }
  auto act = [id, operate = std::move(operate),
              answer = std::make_shared<Answer<Response>>(std::move(done))](
                 TransactionShard& shard, Effects& effects) mutable {
    effects.confirms_leadership = true;
    effects.replies.emplace_back([answer, outcome = operate(shard, effects)]() mutable {
      answer->outcome = std::move(outcome);
    });
    shard.when_settled(id, effects, [held = std::move(answer)](Effects&) {});
  };
  runtime_.submit(id, [id, act = std::move(act)](StateMachine& machine, Effects& effects) mutable {
    auto& shard = static_cast<TransactionShard&>(machine);
    shard.when_settled(id, effects,
                       [&shard, act = std::move(act)](Effects& then) mutable { act(shard, then); });
  });
}

void TransactionCoordinator::initialize(const std::string& id, int32_t timeout_ms,
                                        std::optional<ProducerIdentity> claimed, Identified done) {
  if (!id.empty() && (timeout_ms <= 0 || timeout_ms > max_timeout_ms_)) {
    done(Error{ErrorCode::invalid_transaction_timeout});
    return;
  }
  run(id, std::move(done), [=](TransactionShard& shard, Effects& effects) {
    return shard.initialize(id, timeout_ms, claimed, effects);
  });
}

void TransactionCoordinator::enrol(Verification enrolment, Callback<void(Refusals)> done) {
  using Missing = std::set<TopicPartition>;
  const auto asked = std::make_shared<const Verification>(std::move(enrolment));
  auto answer = [asked, done = std::move(done)](const Result<Missing>& missing) {
    const Error absent{ErrorCode::transaction_abortable,
                       "the partition has not been added to the transaction"};
    Refusals refusals;
    for (const TopicPartition& name : missing ? *missing : asked->partitions) {
      refusals.emplace(name, missing ? absent : missing.error());
    }
    done(std::move(refusals));
  };
  run<Missing>(asked->id, std::move(answer),
               [asked](TransactionShard& shard, Effects& effects) -> Result<Missing> {
                 if (asked->only_verifies) {
                   return shard.verify(asked->id, asked->producer, asked->partitions);
                 }
                 BECK_TRY(shard.enrol(asked->id, asked->producer, asked->partitions,
                                      asked->bumps_epoch, effects));
                 return Missing();
               });
}

void TransactionCoordinator::end(const std::string& id, ProducerIdentity producer, bool commits,
                                 bool bumps_epoch, Identified done) {
  run(id, std::move(done), [=](TransactionShard& shard, Effects& effects) {
    return shard.end(id, producer, commits, bumps_epoch, effects);
  });
}

void TransactionCoordinator::describe(const std::string& id,
                                      Callback<void(Result<TransactionShard::Described>)> done) {
  run(id, std::move(done), [id](TransactionShard& shard, Effects&) { return shard.describe(id); });
}

void TransactionCoordinator::list(TransactionFilter filter,
                                  Callback<void(Result<TransactionShard::Listed>)> on_shard) {
  runtime_.ask_all<TransactionShard::Listed>(
      [filter = std::make_shared<TransactionFilter>(std::move(filter))](StateMachine& shard) {
        return static_cast<TransactionShard&>(shard).list(*filter);
      },
      std::move(on_shard));
}

void TransactionCoordinator::write_markers(MarkerOrder order) {
  auto report = [this, id = order.id, sender = order.shard](std::set<TopicPartition> failed) {
    runtime_.submit(id, [id, sender, failed = std::move(failed)](StateMachine& shard,
                                                                 Effects& effects) mutable {
      if (!sender.expired()) {
        static_cast<TransactionShard&>(shard).on_markers(id, std::move(failed), effects);
      }
    });
  };
  markers_->send(std::move(order), std::move(report));
}

} // namespace beck::coordinator
