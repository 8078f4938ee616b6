#include "pipeline/workers/retry_producer.h"

#include "base/clock.h"
#include "client/waiting.h"

namespace beck::pipeline {
namespace {

/// How long a retry topic or a dead-letter topic has to come into being.
constexpr int32_t topic_wait_ms = 15'000;

/// Whatever was read must fit with its history added, so only the broker limits the size.
client::ProducerSettings producer_settings_for(const client::ClientSettings& connection) {
  client::ProducerSettings settings{.client = connection};
  settings.max_block_ms = topic_wait_ms;
  settings.buffer_memory = settings.max_request_size = INT32_MAX;
  return settings;
}

} // namespace

RetryProducer::RetryProducer(net::EventLoop& loop, const client::ClientSettings& settings)
    : loop_(loop), producer_(loop, producer_settings_for(settings),
                             {[] {}, [this](const auto& lost) { delivery_ = lost.error; }}) {}

Status RetryProducer::await_topics(const RetryPolicy& policy) {
  if (!policy.writes_records()) {
    return {};
  }
  BECK_TRY(client::wait_for(loop_, [this](auto done) { producer_.start(std::move(done)); }));
  for (const std::string& topic : {policy.retry_topic, policy.dead_letter_topic}) {
    BECK_TRY(topic.empty() ? Status() : producer_.await_topic(topic));
  }
  return {};
}

void RetryProducer::send(std::string topic, std::shared_ptr<const WorkItem> item,
                         client::Done<> done) {
  requests_.push_back({std::move(topic), std::move(item), std::move(done)});
  if (requests_.size() == 1) {
    send_first();
  }
}

void RetryProducer::send_first() {
  const std::string& topic = requests_.front().topic;
  const WorkItem& item = *requests_.front().item;
  const WorkItem::Headers owned = item.headers_with_history();
  std::vector<record::Header> headers;
  for (const auto& [key, value] : owned) {
    headers.push_back({key, value});
  }
  // With its first timestamp, an old record could be deleted by retention as soon as it arrives.
  const Result<bool> is_sent =
      producer_.try_send({topic, {}, {wall_clock_ms(), item.key, item.value, headers}});
  // The topic is known, and the producer holds nothing else.
  BECK_INVARIANT(!is_sent || *is_sent);
  delivery_ = is_sent ? Status() : is_sent.error();
  producer_.flush([this](const Status& flushed) {
    const Status outcome = delivery_ ? flushed : delivery_;
    const client::Done<> done = std::move(requests_.front().done);
    requests_.pop_front();
    if (!requests_.empty()) {
      send_first();
    }
    done(outcome);
  });
}

} // namespace beck::pipeline
