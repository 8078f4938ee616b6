#include "pipeline/schemas/topic_registry.h"

#include "client/consumer/consumer.h"
#include "protocol/topic_name.h"

namespace beck::pipeline {
namespace {

using registry::RestAnswer;

constexpr std::string_view registry_advice =
    "name a registry with --registry URL or $BECK_REGISTRY_URL";

class TopicTransport {
public:
  explicit TopicTransport(Callback<Result<client::ClientSettings>()> connect)
      : connect_(std::move(connect)) {}

  Result<RestAnswer> operator()(const registry::RestRequest& request) {
    const bool is_first = !has_read_;
    BECK_TRY(is_first ? read_on() : Status());
    registry::Decision decision = decide(request, *registry_, {}, "");
    // Most subjects have no settings of their own, which is no sign of being behind.
    if (!is_first && decision.answer.status == http::status::not_found &&
        !request.target.starts_with("/config")) {
      BECK_TRY(read_on());
      decision = decide(request, *registry_, {}, "");
    }
    if (!decision.records.empty()) {
      return failure("that changes the Schema Registry, and from _schemas beck can only read; {}",
                     registry_advice);
    }
    return std::move(decision.answer);
  }

private:
  Status read_on() {
    if (!settings_) {
      BECK_ASSIGN(client::ClientSettings settings, connect_());
      settings_ = {.client = std::move(settings),
                   .offset_reset = {client::OffsetReset::Kind::earliest},
                   .reads_committed = true,
                   .may_create_topics = false};
    }
    const Status read = read_to_end();
    if (read.code() == ErrorCode::unknown_topic_or_partition) {
      return failure(read.code(), "there is no topic _schemas to read schemas from; {}",
                     registry_advice);
    }
    has_read_ = has_read_ || read;
    return read ? read
                : failure(read.code(), "cannot read _schemas: {}; {}", read.error().message,
                          registry_advice);
  }

  Status read_to_end() {
    net::EventLoop loop;
    std::optional<Status> outcome;
    std::optional<client::Consumer> consumer;
    const auto take_records = [&] {
      for (const client::ConsumedRecord* record = nullptr; (record = consumer->peek()) != nullptr;
           consumer->pop()) {
        // Whatever else a client has written there is no reason to do without the schemas.
        static_cast<void>(
            registry_->store.apply(record->key.value_or(""), record->value, record->offset.value));
        next_offset_ = record->offset + 1;
      }
      if (consumer->is_at_end()) {
        outcome = outcome.value_or(Status());
      }
    };
    consumer
        .emplace(
            loop, *settings_,
            client::Subscription{.topics = {std::string(protocol::schemas_topic)},
                                 .partition = 0,
                                 .bounds = {.start = {next_offset_}, .stops_at_end = true}},
            client::Consumer::Events{take_records, [&](const Error& error) { outcome = error; }})
        .start();
    net::Timer deadline(loop);
    deadline.start(settings_->client.request_timeout_ms, [&] {
      const Status health = consumer->health();
      outcome = health ? failure("it has not come within request.timeout.ms") : health;
    });
    while (!outcome) {
      loop.run_once();
    }
    return *outcome;
  }

  Callback<Result<client::ClientSettings>()> connect_;
  std::optional<client::ConsumerSettings> settings_;
  std::unique_ptr<registry::Registry> registry_ = std::make_unique<registry::Registry>();
  bool has_read_ = false;
  Offset next_offset_;
};

} // namespace

bool is_without_schemas_topic(const Error& error) {
  return error.code == ErrorCode::unknown_topic_or_partition ||
         error.code == ErrorCode::topic_authorization_failed;
}

registry::RegistryClient topic_registry(Callback<Result<client::ClientSettings>()> connect) {
  return {"the topic _schemas", TopicTransport(std::move(connect))};
}

} // namespace beck::pipeline
