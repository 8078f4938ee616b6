#include "pipeline/copy/destination_writer.h"

#include "base/text.h"
#include "client/admin/configs.h"
#include "client/admin/topics.h"
#include "protocol/api/end_txn.h"
#include "protocol/api/init_producer_id.h"
#include "protocol/topic_name.h"

namespace beck::pipeline {
namespace {

Error undelivered_error(client::Undelivered lost) {
  // The source may have taken the record under other settings than it has now.
  if (lost.error.code == ErrorCode::message_too_large) {
    lost.error.message += "; raise the topic's max.message.bytes, and run this again";
  } else if (lost.error.code == ErrorCode::invalid_record ||
             lost.error.code == ErrorCode::invalid_timestamp) {
    lost.error.message +=
        "; change the topic's settings so that it takes the record, and run this again";
  }
  return lost.error.within(lost.tag < 0 ? fmt::format("cannot write to {}", lost.partition)
                                        : fmt::format("cannot write the source's offset {} to {}",
                                                      lost.tag, lost.partition));
}

Result<bool> serves(client::Admin& admin, const protocol::Schema& request) {
  const Status served = admin.check_serves(request);
  BECK_TRY(served.code() == ErrorCode::unsupported_version ? Status() : served);
  return static_cast<bool>(served);
}

/// With its default settings a cluster of one or two brokers never gets a transaction coordinator.
std::optional<std::string> why_no_coordinator(client::Admin& admin) {
  constexpr std::string_view setting = "transaction.state.log.replication.factor";
  const auto topics =
      client::list_topics(admin, std::set{std::string(protocol::transaction_state_topic)});
  if (!topics || !topics->empty() || admin.nodes().empty()) {
    return std::nullopt;
  }
  const auto config = client::describe_config(
      admin, {protocol::resource_type::broker, fmt::to_string(admin.nodes().begin()->first.value)});
  const auto wanted = parse_number<size_t>(config ? client::value_in(*config, setting) : "");
  return wanted > admin.nodes().size()
             ? std::optional(fmt::format("it has fewer brokers than {}={}", setting, *wanted))
             : std::nullopt;
}

} // namespace

DestinationWriter::DestinationWriter(net::EventLoop& loop, client::Admin& admin,
                                     client::ProducerSettings settings,
                                     client::DeliveryObserver on_delivered)
    : loop_(loop), admin_(admin),
      producer_(loop, std::move(settings),
                {.on_ready = [] {},
                 .on_undelivered =
                     [this](const client::Undelivered& lost) { fail(undelivered_error(lost)); },
                 .on_transaction_error =
                     [this](const Error& error) { fail(error.within("the transaction failed")); },
                 .on_delivered = std::move(on_delivered)}) {}

Status DestinationWriter::start() {
  BECK_TRY(client::wait_for(loop_, [&](client::Done<> done) { producer_.start(std::move(done)); }));
  is_started_ = true;
  return {};
}

Status DestinationWriter::await_topics(const std::map<std::string, int32_t>& partitions) {
  // So that they share a request.
  for (const auto& [topic, count] : partitions) {
    BECK_TRY(producer_.has_topic(topic));
  }
  for (const auto& [topic, count] : partitions) {
    BECK_TRY(producer_.await_topic(topic, count));
  }
  return {};
}

Status DestinationWriter::await_existing_topic(std::string_view name) {
  BECK_TRY(protocol::check_topic_name(name));
  BECK_ASSIGN(const auto topics, client::list_topics(admin_, std::set{std::string(name)}));
  return topics.empty() ? client::missing_topic(name, {}) : producer_.await_topic(name);
}

Status DestinationWriter::wait_for_room() {
  while (status_ && !producer_.has_room()) {
    loop_.run_once();
  }
  return status_;
}

Status DestinationWriter::send(std::string_view topic, int32_t partition,
                               const record::Batch& stored) {
  BECK_TRY(await_room());
  return producer_.send(topic, partition, stored);
}

Status DestinationWriter::flush() {
  BECK_TRY(status_);
  // After a failure the callback may outlive this call.
  const auto is_flushed = std::make_shared<bool>(false);
  producer_.flush([is_flushed](const Status&) { *is_flushed = true; });
  while (status_ && !*is_flushed) {
    loop_.run_once();
  }
  return status_;
}

Status DestinationWriter::commit() {
  BECK_TRY(flush());
  if (!is_transactional()) {
    return {};
  }
  const Status committed =
      client::wait_for(loop_, [&](client::Done<> done) { producer_.commit(std::move(done)); });
  if (!committed) {
    // An abort could contradict a commit that is under way. The next start settles it.
    is_started_ = false;
    fail(committed.error().within("cannot commit the transaction"));
    return status_;
  }
  producer_.begin_next_transaction();
  return {};
}

void DestinationWriter::abort() {
  if (std::exchange(is_started_, false) && is_transactional()) {
    static_cast<void>(
        client::wait_for(loop_, [&](client::Done<> done) { producer_.abort(std::move(done)); }));
  }
}

Result<std::optional<std::string>> drop_missing_features(client::Admin& admin,
                                                         client::ProducerSettings& settings) {
  BECK_ASSIGN(const bool has_ids, serves(admin, protocol::InitProducerIdRequest::schema));
  BECK_ASSIGN(const bool has_transactions, serves(admin, protocol::EndTxnRequest::schema));
  std::optional<std::string> why;
  if (!has_ids || !has_transactions) {
    why = "its brokers do not serve them";
  } else if (!settings.is_idempotent) {
    why = "the settings turn idempotence off";
  } else {
    why = why_no_coordinator(admin);
  }
  settings.is_idempotent = settings.is_idempotent && has_ids;
  settings.transactional_id = why ? std::nullopt : settings.transactional_id;
  return why;
}

} // namespace beck::pipeline
