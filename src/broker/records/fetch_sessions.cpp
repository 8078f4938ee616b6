#include "broker/records/fetch_sessions.h"

#include "protocol/topic_name.h"

#include <algorithm>
#include <list>

namespace beck::broker {

using protocol::FetchRequest;
using protocol::FetchResponse;

namespace {

constexpr int32_t opening_epoch = 0;
constexpr int32_t closing_epoch = -1;
constexpr size_t max_partitions_per_session = 100'000;
/// A session that has been idle for this long gives way to a new one.
constexpr int64_t eviction_age_ms = 120'000;

using TargetKey = std::tuple<Uuid, std::string, int32_t>;

TargetKey key_of(const FetchTarget& target) {
  return {target.topic_id, target.topic, target.partition};
}

std::vector<FetchTarget> targets_of(const FetchRequest& request) {
  std::vector<FetchTarget> targets;
  for (const auto& topic : request.topics) {
    for (const auto& each : topic.partitions) {
      targets.push_back({topic.topic,
                         topic.topic_id,
                         each.partition,
                         {each.fetch_offset, each.current_leader_epoch, each.last_fetched_epoch,
                          each.log_start_offset},
                         each.partition_max_bytes});
    }
  }
  return targets;
}

} // namespace

struct FetchSession {
  struct Entry {
    FetchTarget target;
    Offset sent_high_watermark;
    Offset sent_log_start_offset;
  };

  int32_t id = 0;
  bool uses_topic_ids = false;
  std::atomic<int64_t> used_at_ms = 0;
  /// Two connections may claim one session.
  std::mutex mutex;
  int32_t next_epoch = 1;
  /// In the order in which they are served.
  std::list<Entry> entries;
  std::map<TargetKey, std::list<Entry>::iterator> entry_by_key;

  std::vector<FetchTarget> update(const FetchRequest& request) {
    for (FetchTarget& target : targets_of(request)) {
      const auto [place, is_new] = entry_by_key.try_emplace(key_of(target));
      if (is_new) {
        place->second = entries.emplace(entries.end());
      }
      place->second->target = std::move(target);
    }
    for (const auto& topic : request.forgotten_topics_data) {
      for (const int32_t partition : topic.partitions) {
        if (const auto gone = entry_by_key.extract({topic.topic_id, topic.topic, partition})) {
          entries.erase(gone.mapped());
        }
      }
    }
    std::vector<FetchTarget> targets;
    targets.reserve(entries.size());
    for (const Entry& entry : entries) {
      targets.push_back(entry.target);
    }
    return targets;
  }

  /// Notes a result, and says whether it tells the client anything.
  bool is_news(const FetchTarget& target, const FetchResponse::PartitionData& result) {
    const auto found = entry_by_key.find(key_of(target));
    if (found == entry_by_key.end()) {
      return true;
    }
    Entry& entry = *found->second;
    const bool has_moved = entry.sent_high_watermark != result.high_watermark ||
                           entry.sent_log_start_offset != result.log_start_offset;
    entry.sent_high_watermark = result.high_watermark;
    entry.sent_log_start_offset = result.log_start_offset;
    if (result.records.size() > 0) {
      // To the back, so that a busy partition cannot starve the others of the byte limit.
      entries.splice(entries.end(), entries, found->second);
    }
    return has_moved || result.records.size() > 0 || result.error_code != ErrorCode::none ||
           result.diverging_epoch.end_offset.is_set() || result.preferred_read_replica.is_set();
  }
};

Result<FetchScope> FetchSessions::open(const FetchRequest& request, bool uses_topic_ids,
                                       int64_t now_ms) {
  // Each partition gets a copy of its topic's name.
  if (std::ranges::any_of(request.topics, [](const auto& topic) {
        return topic.topic.size() > protocol::max_topic_name_length;
      })) {
    return Error{ErrorCode::invalid_topic_exception};
  }
  if (request.session_epoch != opening_epoch && request.session_epoch != closing_epoch) {
    return resume(request, uses_topic_ids, now_ms);
  }
  if (request.session_id != 0) {
    remove(request.session_id);
  }
  FetchScope scope{targets_of(request)};
  if (request.session_epoch == opening_epoch &&
      scope.targets.size() <= max_partitions_per_session) {
    scope.session = admit(uses_topic_ids, now_ms);
  }
  if (scope.session) {
    const std::lock_guard lock(scope.session->mutex);
    scope.targets = scope.session->update(request);
  }
  return scope;
}

Result<FetchScope> FetchSessions::resume(const FetchRequest& request, bool uses_topic_ids,
                                         int64_t now_ms) {
  std::unique_lock lock(mutex_);
  const auto found = sessions_.find(request.session_id);
  if (found == sessions_.end()) {
    return Error{ErrorCode::fetch_session_id_not_found};
  }
  const std::shared_ptr<FetchSession> session = found->second;
  lock.unlock();

  std::unique_lock session_lock(session->mutex);
  if (session->next_epoch != request.session_epoch) {
    return Error{ErrorCode::invalid_fetch_session_epoch};
  }
  if (session->uses_topic_ids != uses_topic_ids) {
    return Error{ErrorCode::fetch_session_topic_id_error};
  }
  session->next_epoch = session->next_epoch == INT32_MAX ? 1 : session->next_epoch + 1;
  session->used_at_ms = now_ms;
  FetchScope scope{session->update(request), session, true};
  session_lock.unlock();
  if (scope.targets.empty()) {
    remove(session->id);
    return FetchScope();
  }
  if (scope.targets.size() > max_partitions_per_session) {
    remove(session->id);
    return Error{ErrorCode::fetch_session_id_not_found};
  }
  return scope;
}

std::shared_ptr<FetchSession> FetchSessions::admit(bool uses_topic_ids, int64_t now_ms) {
  const std::lock_guard lock(mutex_);
  if (std::ssize(sessions_) >= max_sessions_) {
    const auto stale = std::ranges::find_if(sessions_, [&](const auto& entry) {
      return now_ms - entry.second->used_at_ms > eviction_age_ms;
    });
    if (stale == sessions_.end()) {
      return nullptr;
    }
    sessions_.erase(stale);
  }
  auto session = std::make_shared<FetchSession>();
  session->uses_topic_ids = uses_topic_ids;
  session->used_at_ms = now_ms;
  while (session->id == 0 || sessions_.contains(session->id)) {
    session->id = static_cast<int32_t>(random_bits() & INT32_MAX);
  }
  return sessions_[session->id] = session;
}

void FetchSessions::remove(int32_t id) {
  const std::lock_guard lock(mutex_);
  sessions_.erase(id);
}

FetchResponse FetchSessions::respond(const FetchScope& scope,
                                     std::vector<FetchResponse::PartitionData> results) {
  FetchResponse response;
  std::unique_lock<std::mutex> lock;
  if (scope.session) {
    lock = std::unique_lock(scope.session->mutex);
    response.session_id = scope.session->id;
  }
  auto& topics = response.responses;
  for (size_t i = 0; i < results.size(); ++i) {
    const FetchTarget& target = scope.targets[i];
    if (scope.session && !scope.session->is_news(target, results[i]) && scope.is_incremental) {
      continue;
    }
    if (topics.empty() || topics.back().topic != target.topic ||
        topics.back().topic_id != target.topic_id) {
      topics.push_back({target.topic, target.topic_id});
    }
    topics.back().partitions.push_back(std::move(results[i]));
  }
  return response;
}

} // namespace beck::broker
