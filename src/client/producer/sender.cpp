#include "client/producer/sender.h"

#include "base/clock.h"
#include "protocol/api/api_versions.h"
#include "protocol/api/init_producer_id.h"

namespace beck::client {
namespace {

using protocol::ProduceResponse;

/// Later versions only replace the topic's name by its id.
constexpr protocol::Version newest_produce_version = 12;

Status outcome_of(const ProduceResponse::PartitionProduceResponse& answer) {
  if (answer.error_code == ErrorCode::none) {
    return {};
  }
  if (answer.error_code == ErrorCode::unsupported_for_message_format) {
    return broker_error(answer.error_code, "the broker refused",
                        "the topic's message.format.version is older than 0.11, and so has no "
                        "transactions and needs enable.idempotence=false");
  }
  const auto& invalid_records = answer.record_errors;
  const bool is_appended = answer.error_code == ErrorCode::request_timed_out ||
                           answer.error_code == ErrorCode::not_enough_replicas_after_append;
  return broker_error(answer.error_code,
                      is_appended ? "the write may yet take effect, but the broker answered"
                                  : "the broker refused",
                      invalid_records.empty() ? answer.error_message
                                              : invalid_records[0].batch_index_error_message);
}

} // namespace

Sender::Sender(Cluster& cluster, MetadataTracker& metadata, const ProducerSettings& settings,
               Transaction* transaction, Events events)
    : cluster_(cluster), metadata_(metadata), settings_(settings), transaction_(transaction),
      events_(std::move(events)), id_backoff_(cluster.retry_backoff()), id_timer_(cluster.loop()),
      timer_(cluster.loop()) {}

PartitionQueue& Sender::add_queue(TopicPartition name) {
  return queues_.emplace_back(std::move(name), settings_,
                              events_.on_delivered ? &events_.on_delivered : nullptr);
}

void Sender::forget_producer_ids() {
  for (PartitionQueue& queue : queues_) {
    queue.forget_producer_id();
  }
}

int64_t Sender::memory() const {
  int64_t total = 0;
  for (const PartitionQueue& queue : queues_) {
    total += queue.memory();
  }
  return total;
}

std::optional<std::string> Sender::awaited(int64_t since_ms) const {
  for (const PartitionQueue& queue : queues_) {
    if (const Error* last_error = queue.last_error(since_ms)) {
      return awaited_after(last_error->within(fmt::format("cannot write to {}", queue.name())));
    }
  }
  return std::nullopt;
}

int64_t Sender::oldest_tag() const {
  int64_t oldest = INT64_MAX;
  for (const PartitionQueue& queue : queues_) {
    oldest = std::min(oldest, queue.oldest_tag());
  }
  return oldest;
}

void Sender::wake() {
  if (!std::exchange(is_woken_, true)) {
    cluster_.loop().post(lifetime_.guard([this] { run_round(); }));
  }
}

void Sender::run_round() {
  is_woken_ = false;
  const int64_t now_ms = steady_clock_ms();
  std::map<NodeId, Queues> by_leader;
  for (PartitionQueue& queue : queues_) {
    while (const auto lost = queue.expire(now_ms)) {
      events_.on_undelivered(*lost);
    }
    while (is_abandoned_ && queue.discard({})) {
    }
    if (!queue.empty() && !is_abandoned_ && !is_held_ && give_producer_id(queue)) {
      by_leader[metadata_.leader_of(queue.name()).id].push_back(&queue);
    }
  }
  for (auto& [leader, queues] : by_leader) {
    BrokerConnection* connection = cluster_.connection_to(leader, ConnectionKind::data);
    if (connection == nullptr) {
      for (PartitionQueue* queue : queues) {
        queue->note_error(failure(ErrorCode::leader_not_available, "the partition has no leader"));
      }
      metadata_.refresh();
    } else if (!connection->is_ready()) {
      connect(*connection, queues);
    } else {
      while (std::cmp_less(connection->unanswered(), settings_.max_in_flight) &&
             send_request(leader, *connection, queues, now_ms)) {
      }
    }
  }
  int64_t deadline_ms = INT64_MAX;
  for (const PartitionQueue& queue : queues_) {
    deadline_ms = std::min(deadline_ms, queue.next_deadline_ms(now_ms));
  }
  if (deadline_ms != INT64_MAX) {
    timer_.start(deadline_ms - now_ms, [this] { wake(); });
  }
  events_.on_progress();
}

bool Sender::give_producer_id(PartitionQueue& queue) {
  if (!queue.needs_producer_id()) {
    return true;
  }
  if (transaction_ != nullptr) {
    if (transaction_->may_send_to(queue.name())) {
      queue.set_producer_id(transaction_->producer_id(), transaction_->epoch());
    }
    return !queue.needs_producer_id();
  }
  if (producer_id_.is_set() && producer_id_ != queue.retired_id()) {
    queue.set_producer_id(producer_id_, producer_epoch_);
    return true;
  }
  if (!id_status_) {
    queue.note_error(id_status_.error());
  }
  if (id_status_ || is_retriable(id_status_.code())) {
    ask_for_producer_id();
    return false;
  }
  while (const auto lost = queue.discard(id_status_.error())) {
    events_.on_undelivered(*lost);
  }
  return false;
}

void Sender::ask_for_producer_id() {
  if (std::exchange(is_asking_for_id_, true)) {
    return;
  }
  auto on_answer = [this](const Result<protocol::InitProducerIdResponse>& response) {
    const ErrorCode code = response ? response->error_code : response.code();
    if (code == ErrorCode::none) {
      producer_id_ = response->producer_id;
      producer_epoch_ = response->producer_epoch;
      id_status_ = {};
      is_asking_for_id_ = false;
    } else {
      const std::string_view what =
          code == ErrorCode::cluster_authorization_failed
              ? "cannot get a producer id, which takes the right to WRITE a topic, or before Kafka "
                "2.8 IDEMPOTENT_WRITE on the cluster"
              : "cannot get a producer id for enable.idempotence";
      id_status_ = response ? broker_error(code, what) : response.error().within(what);
      id_timer_.start(id_backoff_.next_ms(), [this] {
        is_asking_for_id_ = false;
        wake();
      });
    }
    wake();
  };
  cluster_.any_connection().send(
      protocol::InitProducerIdRequest{.transactional_id = std::nullopt,
                                      .transaction_timeout_ms = INT32_MAX},
      lifetime_.guard(on_answer));
}

void Sender::connect(BrokerConnection& connection, Queues queues) {
  if (connection.unanswered() > 0) {
    return;
  }
  // With acks=0, a hang-up is how a broker says that it no longer leads.
  if (connection.last_failure_ms() != 0) {
    metadata_.refresh();
  }
  connection.connect(lifetime_.guard([this, queues = std::move(queues)](const Status& connected) {
    if (!connected) {
      for (PartitionQueue* queue : queues) {
        queue->note_error(connected.error());
        const bool is_final = connected.code() == ErrorCode::sasl_authentication_failed;
        while (const auto lost = is_final ? queue->discard(connected.error()) : std::nullopt) {
          events_.on_undelivered(*lost);
        }
      }
    }
    wake();
  }));
}

bool Sender::send_request(NodeId leader, BrokerConnection& connection, Queues& queues,
                          int64_t now_ms) {
  protocol::ProduceRequest request{.transactional_id = settings_.transactional_id,
                                   .acks = settings_.acks,
                                   .timeout_ms = settings_.client.request_timeout_ms};
  std::vector<InFlightBatch> batches;
  int64_t room = settings_.max_request_size;
  ++rotation_;
  for (size_t i = 0; i < queues.size() && (room > 0 || batches.empty()); ++i) {
    PartitionQueue& queue = *queues[(rotation_ + i) % queues.size()];
    const auto ready = queue.drain(leader, batches.empty() ? SIZE_MAX : room, is_flushing_, now_ms);
    if (!ready) {
      if (queue.needs_producer_id()) {
        wake();
      }
      continue;
    }
    auto& topics = request.topic_data;
    auto topic = std::ranges::find(topics, queue.name().topic,
                                   &protocol::ProduceRequest::TopicProduceData::name);
    if (topic == topics.end()) {
      topic = topics.insert(topic, {.name = queue.name().topic});
    }
    topic->partition_data.push_back({queue.name().partition, {.view = ready->bytes}});
    batches.push_back({&queue, ready->id});
    room -= std::ssize(ready->bytes);
  }
  if (batches.empty()) {
    return false;
  }
  if (settings_.acks != 0) {
    connection.send(std::move(request),
                    lifetime_.guard([this, batches](const auto& r) { on_response(batches, r); }),
                    transaction_ != nullptr ? transaction_->produce_versions()
                                            : SendOptions{.newest = newest_produce_version});
    return true;
  }
  unconfirmed_[&connection] = now_ms;
  connection.send_one_way(std::move(request), lifetime_.guard([this, batches](const Status& sent) {
    for (const InFlightBatch& batch : batches) {
      complete_batch(batch, sent);
    }
  }),
                          {.newest = newest_produce_version});
  return true;
}

void Sender::on_response(const std::vector<InFlightBatch>& batches,
                         const Result<ProduceResponse>& response) {
  std::map<std::pair<std::string_view, int32_t>, const ProduceResponse::PartitionProduceResponse*>
      answers;
  if (response) {
    for (const auto& topic : response->responses) {
      for (const auto& answer : topic.partition_responses) {
        answers[{topic.name, answer.index}] = &answer;
      }
    }
  }
  for (const InFlightBatch& batch : batches) {
    const TopicPartition& name = batch.queue->name();
    if (const auto* answer = answers[{name.topic, name.partition}]) {
      std::set<int32_t> invalid_records;
      for (const auto& fault : answer->record_errors) {
        invalid_records.insert(fault.batch_index);
      }
      complete_batch(batch, outcome_of(*answer), invalid_records, answer->base_offset);
    } else {
      complete_batch(batch, response ? failure("the broker's answer left the partition out")
                                     : response.error());
    }
  }
}

void Sender::complete_batch(const InFlightBatch& batch, const Status& outcome,
                            const std::set<int32_t>& invalid_records, Offset base_offset) {
  if (is_retriable(outcome.code())) {
    metadata_.refresh();
  }
  if (const auto lost = batch.queue->on_outcome(batch.id, outcome, steady_clock_ms(),
                                                invalid_records, base_offset)) {
    events_.on_undelivered(*lost);
  }
  wake();
}

void Sender::confirm_receipt(Done<> done) {
  if (unconfirmed_.empty()) {
    cluster_.loop().post(lifetime_.guard([done = std::move(done)] { done({}); }));
    return;
  }
  const auto [connection, sent_ms] = *unconfirmed_.begin();
  unconfirmed_.erase(connection);
  auto on_answer = [this, connection = connection, sent_ms = sent_ms,
                    done = std::move(done)](const auto&) mutable {
    // Brokers also hang up on a connection that has long been idle.
    const int64_t failed_after_ms = connection->last_failure_ms() - sent_ms;
    if (failed_after_ms >= 0 && failed_after_ms <= settings_.client.request_timeout_ms * 2LL) {
      done(failure(ErrorCode::network_exception,
                   "the connection to {} was lost, which with acks=0 may mean that records were "
                   "refused; acks=all tells why",
                   connection->address().to_string()));
    } else {
      confirm_receipt(std::move(done));
    }
  };
  connection->send(protocol::ApiVersionsRequest(), lifetime_.guard(std::move(on_answer)),
                   {.newest = 0});
}

} // namespace beck::client
