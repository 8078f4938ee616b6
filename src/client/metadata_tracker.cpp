#include "client/metadata_tracker.h"

#include "base/clock.h"
#include "base/logging.h"
#include "base/nearest_match.h"

#include <algorithm>

namespace beck::client {

using protocol::MetadataResponse;

namespace {

bool is_missing(const MetadataResponse::Topic& answer) {
  return answer.error_code == ErrorCode::unknown_topic_or_partition;
}

} // namespace

Error topic_error(std::string_view topic, ErrorCode code) {
  if (code == ErrorCode::unknown_topic_or_partition) {
    return failure(code, "topic '{}' does not exist", topic);
  }
  return broker_error(code, fmt::format("cannot use topic '{}'", topic));
}

void TopicMetadata::update(const MetadataResponse::Topic& answer) {
  // A topic that is made anew starts its epochs anew.
  if (answer.topic_id != id || answer.error_code != ErrorCode::none) {
    partitions.clear();
  }
  id = answer.topic_id;
  error = answer.error_code;
  is_internal = answer.is_internal;
  if (error != ErrorCode::none) {
    return;
  }
  partitions.resize(std::max(partitions.size(), answer.partitions.size()));
  for (const auto& partition : answer.partitions) {
    const auto index = static_cast<size_t>(partition.partition_index);
    if (index < partitions.size() &&
        (!id.is_set() || partition.leader_epoch >= partitions[index].epoch)) {
      partitions[index] = {partition.leader_id, partition.leader_epoch};
    }
  }
}

MetadataTracker::MetadataTracker(Cluster& cluster, TopicCreation creation, Task on_update)
    : cluster_(cluster), creation_(creation), on_update_(std::move(on_update)),
      backoff_(cluster.retry_backoff()), timer_(cluster.loop()) {}

void MetadataTracker::track(std::string_view topic) {
  if (tracked_.emplace(topic).second) {
    next_ask_ms_ = 0;
    is_wanted_ = false;
    backoff_.reset();
    refresh();
  }
}

void MetadataTracker::track_all_topics() {
  tracks_all_ = true;
  refresh();
}

void MetadataTracker::refresh() {
  if (!std::exchange(is_wanted_, true) && !is_asking_) {
    timer_.start(next_ask_ms_ - steady_clock_ms(), [this] { ask(); });
  }
}

void MetadataTracker::refresh_then(Task task) {
  waiting_.push_back(std::move(task));
  if (status_) {
    next_ask_ms_ = 0;
    is_wanted_ = false;
  }
  refresh();
}

const TopicMetadata* MetadataTracker::find(std::string_view topic) const {
  const auto found = topics_.find(topic);
  return found == topics_.end() ? nullptr : &found->second;
}

PartitionLeader MetadataTracker::leader_of(const TopicPartition& partition) const {
  const TopicMetadata* topic = find(partition.topic);
  const auto index = static_cast<size_t>(partition.partition);
  return topic != nullptr && index < topic->partitions.size() ? topic->partitions[index]
                                                              : PartitionLeader();
}

PartitionCounts MetadataTracker::partition_counts() const {
  PartitionCounts counts;
  for (const auto& [name, topic] : topics_) {
    if (!topic.partitions.empty()) {
      counts[name] = static_cast<int32_t>(topic.partitions.size());
    }
  }
  return counts;
}

Error MetadataTracker::error_of(std::string_view topic) const {
  Error error = topic_error(topic, find(topic)->error);
  if (error.code == ErrorCode::unknown_topic_or_partition) {
    error.message += suggestion_for(topic);
  }
  return error;
}

std::string MetadataTracker::suggestion_for(std::string_view topic) const {
  std::vector<std::string_view> others;
  if (all_names_) {
    others.assign(all_names_->begin(), all_names_->end());
  }
  std::erase(others, topic);
  return suggestion(topic, others);
}

void MetadataTracker::ask() {
  is_wanted_ = false;
  is_asking_ = true;
  std::ranges::move(std::exchange(waiting_, {}), std::back_inserter(waiting_for_this_answer_));
  const bool may_create = creation_ == TopicCreation::allowed ||
                          (creation_ == TopicCreation::allowed_with_hint && has_answer_);
  protocol::MetadataRequest request{.allow_auto_topic_creation = may_create};
  for (const std::string& topic : tracked_) {
    request.topics->push_back({.name = topic});
  }
  if (tracks_all_) {
    request.topics.reset();
  }
  cluster_.fetch_metadata(std::move(request),
                          lifetime_.guard([this](const auto& response) { on_answer(response); }));
}

void MetadataTracker::list_names_before(const MetadataResponse& response) {
  protocol::MetadataRequest request{.allow_auto_topic_creation = false};
  request.topics.reset();
  auto on_listed = [this, response](const Result<MetadataResponse>& all) {
    all_names_.emplace();
    for (size_t i = 0; all && i < all->topics.size(); ++i) {
      all_names_->push_back(all->topics[i].name.value_or(""));
    }
    for (const auto& answer : response.topics) {
      const std::string name = answer.name.value_or("");
      const bool needs_hint = is_missing(answer) && creation_ == TopicCreation::allowed_with_hint;
      if (const std::string hint = needs_hint ? suggestion_for(name) : ""; !hint.empty()) {
        log_warning("topic '{}' does not exist, and the broker may create it{}", name, hint);
      }
    }
    on_answer(response);
  };
  cluster_.fetch_metadata(std::move(request), lifetime_.guard(std::move(on_listed)));
}

void MetadataTracker::on_answer(const Result<MetadataResponse>& response) {
  if (response && !all_names_ && std::ranges::any_of(response->topics, is_missing)) {
    list_names_before(*response);
    return;
  }
  is_asking_ = false;
  status_ = response ? Status() : response.error();
  bool is_complete = static_cast<bool>(response);
  if (response) {
    has_answer_ = true;
    Topics answered;
    for (const auto& answer : response->topics) {
      const std::string name = answer.name.value_or("");
      answered.insert(topics_.extract(name));
      answered[name].update(answer);
      is_complete = is_complete && !is_retriable(answer.error_code);
    }
    topics_ = std::move(answered);
  }
  if (is_complete) {
    backoff_.reset();
  }
  const int64_t delay_ms = backoff_.next_ms();
  next_ask_ms_ = steady_clock_ms() + delay_ms;
  is_wanted_ = is_wanted_ || !is_complete;
  timer_.start(is_wanted_ ? delay_ms : std::max(delay_ms, cluster_.settings().metadata_max_age_ms),
               [this] { ask(); });
  if (response) {
    for (const Task& task : std::exchange(waiting_for_this_answer_, {})) {
      task();
    }
  }
  on_update_();
}

} // namespace beck::client
