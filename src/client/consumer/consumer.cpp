#include "client/consumer/consumer.h"

#include "base/clock.h"
#include "base/logging.h"

namespace beck::client {
namespace {

constexpr int64_t health_check_interval_ms = 250;

bool is_bounded_now(const Bounds& bounds) {
  return bounds.stops_at_end || (bounds.until_ms && *bounds.until_ms <= wall_clock_ms());
}

} // namespace

Consumer::Consumer(net::EventLoop& loop, ConsumerSettings settings, Subscription subscription,
                   Events events)
    : settings_(std::move(settings)), subscription_(std::move(subscription)),
      events_(std::move(events)), cluster_(loop, settings_.client),
      metadata_(cluster_,
                topic_creation(settings_.may_create_topics && !is_bounded_now(subscription_.bounds),
                               settings_.hints_at_typos),
                [this] { on_metadata(); }),
      queue_(settings_.checks_crcs),
      fetcher_(cluster_, metadata_, settings_, queue_, subscription_.bounds,
               {[this] { events_.on_change(); }, [this](const Error& error) { fail(error); }}),
      is_bounded_(is_bounded_now(subscription_.bounds)), health_timer_(loop), until_timer_(loop) {
  if (subscription_.selector != nullptr) {
    queue_.select_with(*subscription_.selector, [this, &loop, watch = lifetime_.watch()] {
      loop.post([this, watch] {
        if (!watch.expired()) {
          events_.on_change();
        }
      });
    });
  }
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
    if (const auto until_ms = subscription_.bounds.until_ms; until_ms && !is_bounded_) {
      until_timer_.start(*until_ms - wall_clock_ms(), [this] {
        is_bounded_ = true;
        metadata_.refresh();
      });
    }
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
  if (!fetcher_.stops_at_end()) {
    const std::set<TopicPartition> partitions = partitions_of(topics);
    // A topic that is still being made has no partitions yet, but is not empty for that.
    const auto is_described = [&](const std::string& name) {
      return metadata_.find(name) != nullptr && metadata_.find(name)->error == ErrorCode::none;
    };
    const bool is_known =
        metadata_.status() && std::ranges::all_of(subscription_.topics, is_described);
    if (is_bounded_ && !is_known) {
      return;
    }
    if (metadata_.status()) {
      fetcher_.note_first_partitions(partitions);
    }
    if (!member_) {
      assign_all(partitions);
    }
    if (is_bounded_ && topics.empty()) {
      log_warning("no topic matches the pattern");
    }
    if (is_bounded_) {
      fetcher_.stop_at_end(partitions);
    }
  }
  if (member_) {
    member_->subscribe(std::move(topics));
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
      if (!is_retriable(topic->error) || (is_missing && is_bounded_)) {
        return metadata_.error_of(name);
      }
    } else if (subscription_.partition >= std::ssize(topic->partitions)) {
      return failure(ErrorCode::unknown_topic_or_partition,
                     "topic '{}' has no partition {}; it has 0 to {}", name,
                     *subscription_.partition, std::ssize(topic->partitions) - 1);
    }
  }
  return {};
}

std::set<TopicPartition> Consumer::partitions_of(const std::set<std::string>& topics) const {
  std::set<TopicPartition> partitions;
  for (const std::string& name : topics) {
    const TopicMetadata* topic = metadata_.find(name);
    for (int32_t index = 0; topic != nullptr && index < std::ssize(topic->partitions); ++index) {
      if (subscription_.partition.value_or(index) == index) {
        partitions.insert({name, index});
      }
    }
  }
  return partitions;
}

void Consumer::assign_all(const std::set<TopicPartition>& partitions) {
  for (const TopicPartition& name : partitions) {
    // One that is missing from an answer keeps its place, since that broker may just be behind.
    const Uuid id = metadata_.find(name.topic)->id;
    const auto [known, is_new] = topic_ids_.try_emplace(name, id);
    if (is_new) {
      fetcher_.assign(name, {});
    } else if (std::exchange(known->second, id) != id) {
      fetcher_.assign(name, fetcher_.start_of_new_partitions());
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

void Consumer::commit_now() {
  if (member_) {
    member_->commit_now();
  }
}

void Consumer::put_back(const PartitionHandle& partition, Offset offset, int64_t delay_ms) {
  const auto present = fetcher_.partitions().find(partition->name);
  if (present == fetcher_.partitions().end() || present->second != partition) {
    return;
  }
  const bool is_revoked = partition->is_revoked;
  AssignedPartition& anew = fetcher_.assign(partition->name, {offset});
  anew.is_revoked = is_revoked;
  anew.retry_at_ms = steady_clock_ms() + delay_ms;
  confirm({});
}

void Consumer::resume(const TopicPartition& name) {
  fetcher_.partitions().at(name)->is_paused = false;
  fetcher_.wake();
}

void Consumer::extend_own_topic() {
  for (const auto& [name, partition] : Fetcher::Partitions(fetcher_.partitions())) {
    if (name.topic == subscription_.bounds.own_topic) {
      fetcher_.forget_end(name);
      put_back(partition, partition->taken.offset, 0);
    }
  }
}

std::optional<int64_t> Consumer::remaining() const {
  int64_t count = 0;
  for (const auto& [name, partition] : fetcher_.partitions()) {
    if (!partition->has_end() || !partition->taken.offset.is_set()) {
      return std::nullopt;
    }
    count += std::max<int64_t>(partition->end - partition->taken.offset, 0);
  }
  return fetcher_.partitions().empty() ? std::nullopt : std::optional(count);
}

PartitionCounts Consumer::partition_counts() const {
  PartitionCounts counts;
  for (const auto& [name, partition] : fetcher_.partitions()) {
    counts[name.topic] = name.partition + 1;
  }
  return counts;
}

bool Consumer::is_at_end() const {
  return fetcher_.stops_at_end() && (!member_ || member_->is_stable()) &&
         std::ranges::all_of(fetcher_.partitions(),
                             [](const auto& entry) { return entry.second->is_at_end(); });
}

Status Consumer::health() const {
  for (const std::string& name : subscription_.topics) {
    const TopicMetadata* topic = metadata_.find(name);
    if (topic != nullptr && topic->error != ErrorCode::none) {
      return metadata_.error_of(name);
    }
  }
  for (const auto& [name, partition] : fetcher_.partitions()) {
    // A topic that matched the pattern may be deleted without harm.
    if (partition->last_error && (metadata_.find(name.topic) != nullptr || is_bounded_)) {
      return *partition->last_error;
    }
  }
  BECK_TRY(metadata_.status());
  return member_ ? member_->health() : Status();
}

Status Consumer::explain_timeout() {
  BECK_TRY(health());
  report_open_transactions(0);
  const bool is_joining = member_ && !member_->is_stable();
  const std::string joining =
      fmt::format("group '{}' had not yet given this member its partitions", settings_.group_id);
  if (is_bounded_ && !is_at_end()) {
    return failure(ErrorCode::request_timed_out, "--timeout-ms passed before the end was reached{}",
                   is_joining ? ": " + joining : "");
  }
  if (is_joining) {
    log_warning("at the timeout, {}", joining);
  }
  return {};
}

void Consumer::report_open_transactions(int64_t min_ms) {
  const int64_t began_by_ms = steady_clock_ms() - min_ms;
  std::vector<const AssignedPartition*> held;
  for (const auto& [name, partition] : fetcher_.partitions()) {
    AssignedPartition::OpenTransaction& open = partition->open_transaction;
    if (open.offset.is_set() && open.seen_since_ms <= began_by_ms &&
        partition->fetched.offset >= open.offset && open.offset < partition->end &&
        !std::exchange(partition->has_reported_transaction, true)) {
      held.push_back(partition.get());
    }
  }
  if (!held.empty()) {
    log_warning("{} is held back at offset {}, where a transaction is open{}; see 'beck "
                "transactions'",
                held[0]->name, held[0]->open_transaction.offset,
                held.size() == 1 ? "" : fmt::format(", and so are {} more", held.size() - 1));
  }
}

void Consumer::watch_health() {
  health_timer_.start(health_check_interval_ms, [this] { watch_health(); });
  report_open_transactions(wait_notice_ms);
  const Status status = health();
  if (status || is_stopped_) {
    unhealthy_since_ms_ = 0;
    return;
  }
  const int64_t now_ms = steady_clock_ms();
  unhealthy_since_ms_ = unhealthy_since_ms_ == 0 ? now_ms : unhealthy_since_ms_;
  const int64_t duration_ms = now_ms - unhealthy_since_ms_;
  if (is_bounded_ && duration_ms >= settings_.client.default_api_timeout_ms) {
    fail(status.error());
  } else if (duration_ms >= wait_notice_ms - health_check_interval_ms) {
    report_wait(awaited_after(status.error()));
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
