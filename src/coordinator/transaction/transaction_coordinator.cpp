#include "coordinator/transaction/transaction_coordinator.h"

#include "coordinator/transaction/marker_sender.h"
#include "protocol/topic_name.h"

namespace beck::coordinator {

namespace {

/// Answers with `outcome` once that is committed, and the markers that it calls for are written or
/// have been waited for. A committed outcome is sent even if the shard is lost during that wait.
template <class Response>
void reply_when_settled(TransactionShard& shard, const std::string& id, Result<Response> outcome,
                        Responder<Response> responder, Effects& effects) {
  const auto to = std::make_shared<Responder<Response>>(std::move(responder));
  const Join join([to, outcome = std::move(outcome)]() mutable { to->send(std::move(outcome)); });
  effects.confirms_leadership = true;
  effects.replies.emplace_back(join.part([to](const Status& committed) {
    if (!committed) {
      to->fail(committed.error());
    }
  }));
  shard.when_settled(id, effects, join.part());
  join.close();
}

/// Longer than it takes to fence a dead follower, and shorter than clients wait for an answer.
constexpr int64_t write_timeout_ms = 15'000;

} // namespace

TransactionCoordinator::TransactionCoordinator(const config::BrokerSettings& settings,
                                               BrokerDirectory& peers, Executor& worker,
                                               MarkerWriter markers,
                                               Callback<Result<ProducerId>()> new_producer_id)
    : markers_(std::make_unique<MarkerSender>(peers, markers)),
      new_producer_id_(std::move(new_producer_id)),
      max_timeout_ms_(settings.get(config::key::transaction_max_timeout_ms)),
      runtime_(
          protocol::transaction_state_topic,
          [host = static_cast<TransactionHost*>(this),
           limits =
               TransactionShard::Limits{
                   settings.get(config::key::transactional_id_expiration_ms),
                   settings.get(
                       config::key::transaction_remove_expired_transaction_cleanup_interval_ms),
                   settings.get(config::key::add_partitions_to_txn_retry_backoff_max_ms)}] {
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
  auto start = [id, operate = std::move(operate)](const Runtime::Context& context,
                                                  Responder<Response> responder) mutable {
    auto& shard = static_cast<TransactionShard&>(context.machine);
    shard.when_settled(id, context.effects,
                       [&shard, id, operate = std::move(operate),
                        responder = std::move(responder)](const Result<Effects*>& then) mutable {
                         then ? reply_when_settled<Response>(shard, id, operate(shard, **then),
                                                             std::move(responder), **then)
                              : responder.fail(then.error());
                       });
  };
  runtime_.submit(id, Runtime::answering(Responder<Response>(std::move(done)), std::move(start)));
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

void TransactionCoordinator::add_partitions(AddPartitions partitions_to_add,
                                            Callback<void(Refusals)> done) {
  using Missing = std::set<TopicPartition>;
  const auto asked = std::make_shared<const AddPartitions>(std::move(partitions_to_add));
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
                 BECK_TRY(shard.add_partitions(asked->id, asked->producer, asked->partitions,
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
                                  Callback<void(Result<TransactionShard::Listed>)> on_shard,
                                  Task done) {
  runtime_.ask_all<TransactionShard::Listed>(
      [filter = std::make_shared<TransactionFilter>(std::move(filter))](StateMachine& shard) {
        return static_cast<TransactionShard&>(shard).list(*filter);
      },
      std::move(on_shard), std::move(done));
}

void TransactionCoordinator::write_markers(PendingMarkers order) {
  auto report = [this, id = order.id, sender = order.shard](std::set<TopicPartition> failed) {
    runtime_.submit(id, [id, sender, failed = std::move(failed)](
                            const Result<Runtime::Context>& shard) mutable {
      if (shard && !sender.expired()) {
        static_cast<TransactionShard&>(shard->machine)
            .on_markers(id, std::move(failed), shard->effects);
      }
    });
  };
  markers_->send(std::move(order), std::move(report));
}

} // namespace beck::coordinator
