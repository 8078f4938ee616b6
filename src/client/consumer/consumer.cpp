#include "client/consumer/consumer.h"

#include "base/clock.h"
#include "base/logging.h"

namespace beck::client {
namespace {

constexpr int64_t health_check_interval_ms = 500;
/// Trouble that passes sooner, such as a leader's move, is not worth a warning.
constexpr int64_t trouble_warning_ms = 3'000;

} // namespace

Consumer::Consumer(net::EventLoop& loop, ConsumerSettings settings, Subscription subscription,
                   Events events)
    : settings_(std::move(settings)), subscription_(std::move(subscription)),
      events_(std::move(events)), cluster_(loop, settings_.client),
      metadata_(cluster_, settings_.may_create_topics && !subscription_.stops_at_end,
                [this] { on_metadata(); }),
      queue_(settings_.checks_crcs),
      fetcher_(cluster_, metadata_, settings_, queue_, subscription_.stops_at_end,
               {[this] { events_.on_change(); }, [this](const Error& error) { fail(error); }}),
      health_timer_(loop) {
  if (!settings_.group_id.empty()) {
    member_.emplace(cluster_, metadata_, fetcher_, settings_,
                    GroupMember::Events{[this] { events_.on_change(); },
                                        [this](const Error& error) { fail(error); }});
  }
}

void Consumer::start() {
  cluster_.bootstrap([this](const Status& reached) {
    if (!reached) {
      fail(reached.error());
      return;
    }
    for (const std::string& topic : subscription_.topics) {
      metadata_.track(topic);
    }
    if (subscription_.pattern) {
      metadata_.track_all_topics();
    }
    watch_health();
  });
}

void Consumer::on_metadata() {
  if (is_stopped_ || (!metadata_.status() && is_retriable(metadata_.status().code()))) {
    return;
  }
  if (const Status usable = metadata_.status() ? check_named_topics() : metadata_.status();
      !usable) {
    fail(usable.error());
    return;
  }
  auto topics = subscription_.resolve(metadata_.topics(), settings_.excludes_internal_topics);
  if (member_) {
    member_->subscribe(std::move(topics));
  } else if (!has_assigned_ || !subscription_.stops_at_end) {
    assign_all_partitions(topics);
  }
  fetcher_.wake();
  events_.on_change();
}

Status Consumer::check_named_topics() const {
  for (const std::string& name : subscription_.topics) {
    const TopicMetadata* topic = metadata_.find(name);
    if (topic == nullptr) {
      continue;
    }
    const bool is_missing = topic->error == ErrorCode::unknown_topic_or_partition;
    if (topic->error != ErrorCode::none) {
      if (!is_retriable(topic->error) || (is_missing && subscription_.stops_at_end)) {
        return topic_error(name, topic->error);
      }
    } else if (subscription_.partition >= std::ssize(topic->partitions)) {
      return failure(ErrorCode::unknown_topic_or_partition,
                     "topic '{}' has no partition {}; it has 0 to {}", name,
                     *subscription_.partition, std::ssize(topic->partitions) - 1);
    }
  }
  return {};
}

void Consumer::assign_all_partitions(const std::set<std::string>& topics) {
  Start start = subscription_.start;
  // All that is in a partition made since the start is new, however late it is noticed.
  if (has_assigned_ && !start.offset.is_set() &&
      (start.query ? start.query == protocol::offset_query::latest
                   : settings_.offset_reset.kind == OffsetReset::Kind::latest)) {
    start.query = protocol::offset_query::earliest;
  }
  has_assigned_ = true;
  std::set<TopicPartition> wanted;
  for (const std::string& name : topics) {
    const TopicMetadata* topic = metadata_.find(name);
    for (int32_t index = 0; topic != nullptr && index < std::ssize(topic->partitions); ++index) {
      if (subscription_.partition.value_or(index) == index) {
        wanted.insert({name, index});
      }
    }
  }
  for (const TopicPartition& name : wanted) {
    // One that is missing from an answer keeps its place, since that broker may just be behind.
    const Uuid id = metadata_.find(name.topic)->id;
    const auto [known, is_new] = topic_ids_.try_emplace(name, id);
    if (is_new || std::exchange(known->second, id) != id) {
      fetcher_.assign(name, start);
    }
  }
}

void Consumer::on_queue_empty() {
  if (!queue_.status()) {
    fail(queue_.status().error());
  }
  fetcher_.wake();
}

Checkpoint Consumer::checkpoint() {
  if (queue_.has_room()) {
    fetcher_.wake();
  }
  return queue_.checkpoint();
}

void Consumer::confirm(const Checkpoint& checkpoint) {
  checkpoint.confirm();
  if (member_) {
    member_->on_confirmed();
  }
}

bool Consumer::is_at_end() const {
  return subscription_.stops_at_end && (member_ ? member_->is_stable() : has_assigned_) &&
         std::ranges::all_of(fetcher_.partitions(),
                             [](const auto& entry) { return entry.second->is_at_end(); });
}

Status Consumer::health() const {
  for (const std::string& name : subscription_.topics) {
    const TopicMetadata* topic = metadata_.find(name);
    if (topic != nullptr && topic->error != ErrorCode::none) {
      return topic_error(name, topic->error);
    }
  }
  for (const auto& [name, partition] : fetcher_.partitions()) {
    // A topic that matched the pattern may be deleted without harm.
    if (partition->trouble &&
        (metadata_.find(name.topic) != nullptr || subscription_.stops_at_end)) {
      return *partition->trouble;
    }
  }
  BECK_TRY(metadata_.status());
  return member_ ? member_->health() : Status();
}

void Consumer::watch_health() {
  health_timer_.start(health_check_interval_ms, [this] { watch_health(); });
  const Status status = health();
  if (status || is_stopped_) {
    unhealthy_since_ms_ = 0;
    has_warned_ = false;
    return;
  }
  const int64_t now_ms = steady_clock_ms();
  unhealthy_since_ms_ = unhealthy_since_ms_ == 0 ? now_ms : unhealthy_since_ms_;
  const int64_t duration_ms = now_ms - unhealthy_since_ms_;
  if (subscription_.stops_at_end && duration_ms >= settings_.client.default_api_timeout_ms) {
    fail(status.error());
  } else if (duration_ms >= trouble_warning_ms && !std::exchange(has_warned_, true)) {
    log_warning("{}; still trying", status.error().message);
  }
}

void Consumer::fail(const Error& error) {
  if (!std::exchange(is_stopped_, true)) {
    cluster_.loop().post(lifetime_.guard([this, error] { events_.on_error(error); }));
  }
}

void Consumer::close(Done<> done) {
  is_stopped_ = true;
  for (const auto& [name, partition] : fetcher_.partitions()) {
    partition->is_revoked = true;
  }
  if (member_) {
    member_->close(std::move(done));
  } else {
    cluster_.loop().post(lifetime_.guard([done = std::move(done)] { done({}); }));
  }
}

} // namespace beck::client
