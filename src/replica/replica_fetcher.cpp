#include "replica/replica_fetcher.h"

#include "base/clock.h"
#include "base/logging.h"
#include "protocol/api/list_offsets.h"
#include "replica/partition.h"

#include <algorithm>

namespace beck::replica {
namespace {

using namespace protocol;

constexpr Version uses_topic_ids_since = 13;
/// A new leader usually hears of its election within a few milliseconds of its followers.
constexpr int64_t first_backoff_ms = 5;
/// How long a new partition waits for a fetch that the leader may be holding.
constexpr int64_t max_wait_for_held_fetch_ms = 5;
constexpr int32_t max_reconnect_backoff_ms = 250;

int32_t number(const config::BrokerSettings& settings, config::NumberKey key) {
  return static_cast<int32_t>(settings.get(key));
}

/// Whether an error only shows that the two brokers' images differ for the moment.
bool is_transient(ErrorCode code) {
  return code == ErrorCode::not_leader_or_follower || code == ErrorCode::fenced_leader_epoch ||
         code == ErrorCode::unknown_leader_epoch || code == ErrorCode::unknown_topic_id ||
         code == ErrorCode::unknown_topic_or_partition || code == ErrorCode::inconsistent_topic_id;
}

/// The last of `topics` if it is that topic, and otherwise a new one.
auto& entry_for(auto& topics, Uuid topic_id) {
  if (topics.empty() || topics.back().topic_id != topic_id) {
    topics.emplace_back().topic_id = topic_id;
  }
  return topics.back();
}

Result<Offset> sole_offset(const Result<ListOffsetsResponse>& response) {
  BECK_TRY(response);
  if (response->topics.size() != 1 || response->topics[0].partitions.size() != 1) {
    return failure("its leader does not tell which offsets it has");
  }
  const auto& found = response->topics[0].partitions[0];
  return found.error_code == ErrorCode::none ? Result<Offset>(found.offset)
                                             : Error{found.error_code};
}

} // namespace

struct ReplicaFetcher::Round {
  Executor& loop;
  Task next;

  Round(Executor& its_loop, Task then) : loop(its_loop), next(std::move(then)) {}
  Round(const Round&) = delete;
  ~Round() {
    if (next) {
      loop.post(std::move(next));
    }
  }
};

ReplicaFetcher::ReplicaFetcher(net::EventLoop& loop, NodeId self,
                               const config::BrokerSettings& settings, Executor& disk,
                               RateLimit& rate, const security::ClientSecurity& security)
    : loop_(loop), self_(self), disk_(disk), rate_(rate),
      client_settings_{.client_id = fmt::format("broker-{}-fetcher", self),
                       .request_timeout_ms =
                           number(settings, config::key::replica_socket_timeout_ms),
                       .reconnect_backoff_max_ms = max_reconnect_backoff_ms,
                       .security = security},
      blank_request_{.replica_id = self,
                     .max_wait_ms = number(settings, config::key::replica_fetch_wait_max_ms),
                     .min_bytes = number(settings, config::key::replica_fetch_min_bytes),
                     .max_bytes = number(settings, config::key::replica_fetch_response_max_bytes)},
      max_partition_bytes_(number(settings, config::key::replica_fetch_max_bytes)),
      max_backoff_ms_(std::max<int64_t>(settings.get(config::key::replica_fetch_backoff_ms), 1)),
      timer_(loop) {}

void ReplicaFetcher::assign(FetchAssignment assignment) {
  broker_epoch_ = assignment.broker_epoch;
  bool has_news = false;
  std::map<Key, Entry> earlier = std::exchange(entries_, {});
  for (FetchAssignment::Followed& followed : assignment.partitions) {
    const Key key{followed.topic_id, followed.partition->name().partition};
    if (const auto kept = earlier.find(key);
        kept != earlier.end() && kept->second.followed == followed) {
      entries_.insert(earlier.extract(kept));
    } else {
      entries_.emplace(key, Entry{std::move(followed), {first_backoff_ms, max_backoff_ms_}});
      has_news = true;
    }
  }
  if (!connection_ || connection_->address() != assignment.leader || entries_.empty()) {
    connection_.emplace(loop_, assignment.leader, client_settings_);
    is_fetching_ = false;
    end_session();
  }
  if (!is_fetching_) {
    fetch();
  } else if (has_news && !timer_.is_running()) {
    timer_.start(max_wait_for_held_fetch_ms, [this] {
      connection_->abandon();
      is_fetching_ = false;
      end_session();
      fetch();
    });
  }
}

/// The next request still names it, so that the leader frees it.
void ReplicaFetcher::end_session() {
  session_epoch_ = 0;
}

int64_t ReplicaFetcher::prepare(Entry& entry, int64_t now_ms) {
  if (!entry.position && now_ms >= entry.retry_at_ms) {
    if (auto position = entry.followed.partition->position(entry.followed.epoch)) {
      entry.position = *position;
    } else {
      entry.retry_at_ms = now_ms + std::max<int64_t>(entry.backoff.next_ms(), 1);
    }
  }
  const bool is_held_back = entry.followed.is_throttled && entry.is_behind;
  return std::max(entry.retry_at_ms - now_ms, is_held_back ? rate_.delay_ms(now_ms) : 0);
}

void ReplicaFetcher::fetch() {
  if (is_fetching_ || is_in_round_ || entries_.empty()) {
    return;
  }
  timer_.cancel();
  const int64_t now_ms = steady_clock_ms();
  int64_t soonest_ms = INT32_MAX;
  std::vector<Entry*> ready;
  for (auto& [key, entry] : entries_) {
    if (const int64_t delay_ms = prepare(entry, now_ms); delay_ms > 0) {
      soonest_ms = std::min(soonest_ms, delay_ms);
    } else {
      ready.push_back(&entry);
    }
  }
  if (ready.empty()) {
    timer_.start(soonest_ms, [this] { fetch(); });
    return;
  }
  if (session_epoch_ == 0) {
    // Without a session the leader serves them in this order, until the response is full.
    std::ranges::rotate(ready, ready.begin() + static_cast<ptrdiff_t>(rotation_++ % ready.size()));
  }
  FetchRequest request = next_request(ready);
  request.max_wait_ms = std::min(request.max_wait_ms, static_cast<int32_t>(soonest_ms));
  const rpc::SendOptions options{uses_topic_ids_since, never, request.max_wait_ms};
  is_fetching_ = true;
  connection_->send(
      std::move(request), [this](const Result<FetchResponse>& response) { on_response(response); },
      options);
}

FetchRequest ReplicaFetcher::next_request(const std::vector<Entry*>& ready) {
  FetchRequest request = blank_request_;
  request.replica_state = {self_, broker_epoch_};
  request.session_id = session_id_;
  request.session_epoch = session_epoch_;
  std::map<Key, FetchPosition> earlier = std::exchange(sent_, {});
  if (session_epoch_ == 0) {
    earlier.clear();
  }
  for (const Entry* entry : ready) {
    const Key key{entry->followed.topic_id, entry->followed.partition->name().partition};
    const FetchPosition position = entry->position.value_or(FetchPosition());
    if (auto known = earlier.extract(key); known && known.mapped() == position) {
      sent_.insert(std::move(known));
      continue;
    }
    sent_[key] = position;
    entry_for(request.topics, key.first)
        .partitions.push_back({key.second, position.current_epoch, position.offset,
                               position.last_fetched_epoch, position.start_offset,
                               max_partition_bytes_});
  }
  for (const auto& [key, position] : earlier) {
    entry_for(request.forgotten_topics_data, key.first).partitions.push_back(key.second);
  }
  return request;
}

void ReplicaFetcher::on_response(const Result<FetchResponse>& response) {
  is_fetching_ = false;
  timer_.cancel();
  if (!response || response->error_code != ErrorCode::none) {
    if (!response && warnings_.allows()) {
      log_warning("cannot fetch {} partitions from their leader: {}", entries_.size(),
                  response.error().message);
    }
    end_session();
    // A connection that has failed waits by itself before it dials again.
    const bool is_lasting = !response && connection_->is_ready();
    timer_.start(is_lasting ? max_backoff_ms_ : first_backoff_ms, [this] { fetch(); });
    return;
  }
  session_id_ = response->session_id;
  session_epoch_ = session_id_ == 0 ? 0 : session_epoch_ % INT32_MAX + 1;

  const auto round = std::make_shared<Round>(loop_, lifetime_.guard([this] {
    is_in_round_ = false;
    fetch();
  }));
  is_in_round_ = true;
  for (const auto& topic : response->responses) {
    for (const Answer& answer : topic.partitions) {
      const Key key{topic.topic_id, answer.partition_index};
      const auto entry = entries_.find(key);
      const auto asked = sent_.find(key);
      if (entry != entries_.end() && asked != sent_.end() &&
          entry->second.position == asked->second) {
        take(entry->second, asked->second, answer, round);
      }
    }
  }
  if (round.use_count() == 1) {
    std::exchange(round->next, {})();
  }
}

void ReplicaFetcher::take(Entry& entry, const FetchPosition& asked, const Answer& answer,
                          const RoundPointer& round) {
  if (answer.error_code == ErrorCode::offset_out_of_range) {
    handle_out_of_range(entry, asked, round);
    return;
  }
  if (answer.error_code != ErrorCode::none) {
    back_off(entry,
             failure(answer.error_code, "its leader answers {}", error_name(answer.error_code)));
    return;
  }
  if (const auto [last_epoch, end] = answer.diverging_epoch; end.is_set()) {
    repair_log(entry, round, [asked, divergence = storage::EpochOffset{last_epoch, end}](auto& it) {
      return it.truncate(asked, divergence);
    });
    return;
  }
  Partition& partition = *entry.followed.partition;
  if (partition.has_hole()) {
    repair_log(entry, round,
               [asked](auto& it) { return it.truncate(asked, {LeaderEpoch(), asked.offset}); });
    return;
  }
  const ByteView batches = answer.records.view;
  const FetchedRecords fetched{batches, answer.high_watermark, answer.log_start_offset};
  const auto next = partition.append(asked, fetched);
  if (next.code() == ErrorCode::offset_out_of_range) {
    // The leader would refuse a fetch from that batch's own offset, so it is appended now.
    repair_log(entry, round,
               [asked, fetched, round,
                response = connection_->retain_response()](Partition& it) -> Status {
                 BECK_TRY(it.restart_at(asked, record::Batch(fetched.batches).base_offset()));
                 BECK_ASSIGN(const FetchPosition start, it.position(asked.current_epoch));
                 BECK_TRY(it.append(start, fetched));
                 it.await_flush([round] {});
                 return {};
               });
  } else if (!next) {
    back_off(entry, next.error());
  } else {
    entry.position = *next;
    entry.is_behind = next->offset < answer.high_watermark;
    entry.backoff.reset();
    if (entry.followed.is_throttled) {
      rate_.count(std::ssize(batches), steady_clock_ms());
    }
    if (!batches.empty()) {
      partition.await_flush([round] {});
    }
  }
}

void ReplicaFetcher::handle_out_of_range(Entry& entry, const FetchPosition& asked,
                                         const RoundPointer& round) {
  // If nothing comes of it, the next fetch meets the same error.
  back_off(entry, Error{ErrorCode::not_leader_or_follower});
  const TopicPartition& name = entry.followed.partition->name();
  const LeaderEpoch epoch = asked.current_epoch;
  const auto query = [&](int64_t which) {
    return ListOffsetsRequest{self_, 0, {{name.topic, {{name.partition, epoch, which}}}}};
  };
  const auto repair_if = [&](auto is_wrong, auto repair) {
    return [this, key = Key{entry.followed.topic_id, name.partition}, round, is_wrong,
            repair](const Result<ListOffsetsResponse>& response) {
      const auto found = entries_.find(key);
      if (const auto offset = sole_offset(response);
          found != entries_.end() && offset && is_wrong(*offset)) {
        repair_log(found->second, round,
                   [repair, to = *offset](Partition& it) { return repair(it, to); });
      }
    };
  };
  connection_->send(
      query(offset_query::earliest),
      repair_if([own_end = asked.offset](Offset start) { return start > own_end; },
                [asked](Partition& it, Offset start) { return it.restart_at(asked, start); }));
  connection_->send(query(offset_query::latest),
                    repair_if([own_end = asked.offset](Offset end) { return end < own_end; },
                              [asked](Partition& it, Offset end) {
                                return it.truncate(asked, {LeaderEpoch(), end});
                              }));
}

void ReplicaFetcher::repair_log(Entry& entry, const RoundPointer& round,
                                Callback<Status(Partition&)> repair) {
  entry.position.reset();
  disk_.post([partition = entry.followed.partition, round, repair = std::move(repair)] {
    if (const Status repaired = repair(*partition); !repaired && !is_transient(repaired.code())) {
      log_error("{}", repaired.error().message);
    }
  });
}

void ReplicaFetcher::back_off(Entry& entry, const Error& cause) {
  if (!is_transient(cause.code) && warnings_.allows()) {
    log_warning("cannot replicate {}: {}", entry.followed.partition->name(), cause.message);
  }
  entry.position.reset();
  entry.retry_at_ms = steady_clock_ms() + entry.backoff.next_ms();
}

} // namespace beck::replica
