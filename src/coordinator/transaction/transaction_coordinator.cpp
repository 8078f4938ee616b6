#include "coordinator/transaction/transaction_coordinator.h"

#include "base/logging.h"
#include "base/throttle.h"
#include "protocol/topic_name.h"

namespace beck::coordinator {

namespace {

/// Sent when its last holder lets go. Unlike a Responder it keeps an outcome that is committed,
/// even if the shard is then lost while it waits for markers.
template <class Response> struct Answer {
  Callback<void(Result<Response>)> send;
  Result<Response> outcome = Error{ErrorCode::not_coordinator};

  explicit Answer(Callback<void(Result<Response>)> to) : send(std::move(to)) {}
  Answer(const Answer&) = delete;
  ~Answer() { send(std::move(outcome)); }
};

/// One try at a transaction's markers.
class MarkerRound {
public:
  MarkerRound(Runtime& runtime, MarkerOrder order) : runtime_(runtime), order_(std::move(order)) {}

  const MarkerOrder& order() const { return order_; }

  /// On the loop, once for each partition.
  void note(const TopicPartition& name, const Status& outcome) {
    static Throttle throttle;
    const ErrorCode code = outcome.code();
    const bool is_routine =
        code == ErrorCode::unknown_topic_or_partition || code == ErrorCode::not_leader_or_follower;
    if (!outcome && !is_routine && throttle.allows()) {
      log_warning("cannot end the transaction of producer {} in {}: {}", order_.marker.producer_id,
                  name, outcome.error().message);
    }
    // A partition that has seen the producer move on has nothing left to end.
    if (!outcome && code != ErrorCode::invalid_producer_epoch) {
      failed_.insert(name);
    }
    if (++answered_ == order_.partitions.size()) {
      report();
    }
  }

  void report() {
    runtime_.submit(order_.id, [id = order_.id, sender = order_.shard, failed = std::move(failed_)](
                                   StateMachine& shard, Effects& effects) mutable {
      if (!sender.expired()) {
        static_cast<TransactionShard&>(shard).on_markers(id, std::move(failed), effects);
      }
    });
  }

private:
  Runtime& runtime_;
  const MarkerOrder order_;
  std::set<TopicPartition> failed_;
  size_t answered_ = 0;
};

} // namespace

TransactionCoordinator::TransactionCoordinator(const config::BrokerSettings& settings,
                                               net::EventLoop& loop, Executor& worker,
                                               MarkerWriter markers,
                                               Callback<Result<ProducerId>()> new_producer_id)
    : loop_(loop), markers_(markers), new_producer_id_(std::move(new_producer_id)),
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
          loop, worker) {}

void TransactionCoordinator::follow(std::shared_ptr<const replica::ClusterView> view) {
  loop_.post([this, view] { view_ = view; });
  runtime_.follow(std::move(view));
}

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

void TransactionCoordinator::enrol(Enrolment enrolment, Callback<void(Refusals)> done) {
  using Missing = std::set<TopicPartition>;
  const auto asked = std::make_shared<const Enrolment>(std::move(enrolment));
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
                                  Callback<void(TransactionShard::Listed)> on_shard) {
  const auto shared = std::make_shared<decltype(on_shard)>(std::move(on_shard));
  runtime_.submit_to_all([filter = std::move(filter), shared](StateMachine& shard,
                                                              Effects& effects) {
    effects.replies.emplace_back([shared, listed = static_cast<TransactionShard&>(shard).list(
                                              filter)]() mutable { (*shared)(std::move(listed)); });
  });
}

void TransactionCoordinator::write_markers(MarkerOrder order) {
  const auto round = std::make_shared<MarkerRound>(runtime_, std::move(order));
  if (round->order().partitions.empty()) {
    round->report();
  }
  for (const TopicPartition& name : round->order().partitions) {
    // Only this view can tell a deleted topic from one that its leader has yet to hear of.
    if (const auto* topic = view_->image->topics.find(name.topic);
        topic == nullptr || name.partition >= std::ssize(topic->partitions)) {
      round->note(name, {});
      continue;
    }
    markers_.write(*view_, name, round->order().marker,
                   [&loop = loop_, round, &name](const Status& outcome) {
                     loop.post([round, &name, outcome] { round->note(name, outcome); });
                   });
  }
}

} // namespace beck::coordinator
