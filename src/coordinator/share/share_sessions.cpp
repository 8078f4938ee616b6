#include "coordinator/share/share_sessions.h"

#include "replica/partition.h"

#include <algorithm>

namespace beck::coordinator {

using namespace protocol;

namespace {

constexpr size_t max_member_id_bytes = 36;
/// Far more than a group is assigned, so that a client cannot fill the broker's memory.
constexpr size_t max_session_partitions = 100'000;
/// A range holds its file open until it is sent. Further partitions wait for the next fetch.
constexpr int max_open_files = 64;
/// A request without a session is kept for its whole wait, even once its connection has closed.
constexpr int32_t max_refusal_wait_ms = 1000;

Status check(const ShareFetchRequest& request) {
  const size_t id_bytes = request.member_id.value_or("").size();
  if (!request.group_id || id_bytes == 0 || id_bytes > max_member_id_bytes) {
    return failure(ErrorCode::invalid_request,
                   "it needs a group, and a member id of up to {} characters", max_member_id_bytes);
  }
  if (request.is_renew_ack &&
      (request.max_bytes | request.min_bytes | request.max_records | request.max_wait_ms) != 0) {
    return failure(ErrorCode::invalid_request, "a request that renews locks cannot fetch too");
  }
  return {};
}

bool has_acknowledgements(const ShareFetchRequest& request) {
  return std::ranges::any_of(request.topics, [](const ShareTopic& topic) {
    return std::ranges::any_of(
        topic.partitions, [](const auto& each) { return !each.acknowledgement_batches.empty(); });
  });
}

} // namespace

/// One ShareFetch or ShareAcknowledge, and its answer so far.
struct ShareSessions::PendingRequest {
  const ShareFetchRequest request;
  const SessionKey key{request.group_id.value_or(""), request.member_id.value_or("")};
  ShareFetchResponse response;
  std::map<PartitionId, ShareFetchResponse::Partition> partitions;
  /// Set for a fetch.
  TopicCheck check_topic;
  uint64_t ticket = 0;
  bool is_due = request.max_wait_ms <= 0;

  explicit PendingRequest(ShareFetchRequest asked) : request(std::move(asked)) {}

  ShareFetchResponse take_response() {
    for (auto& [id, partition] : partitions) {
      if (response.responses.empty() || response.responses.back().topic_id != id.topic) {
        response.responses.push_back({id.topic});
      }
      partition.partition_index = id.index;
      response.responses.back().partitions.push_back(std::move(partition));
    }
    return std::move(response);
  }
};

void ShareSessions::follow(std::shared_ptr<const replica::ClusterView> view) {
  threads_.loop.post([this, view = std::move(view)] {
    view_ = view;
    cluster_.emplace(view->image, view->settings);
    for (auto each = queues_.begin(); each != queues_.end();) {
      const auto& [key, queue] = *each;
      // Under another epoch, another leader may have delivered and stored in between.
      if (const auto epoch = epoch_led(key.partition); epoch && *epoch == queue->leader_epoch()) {
        queue->configure(cluster_->config_of(key.group));
        ++each;
      } else {
        queue->fail(
            epoch ? failure(ErrorCode::not_leader_or_follower, "the leader's epoch has changed")
                  : epoch.error());
        each = queues_.erase(each);
      }
    }
  });
}

void ShareSessions::fetch(ShareFetchRequest request, Connection connection, TopicCheck check_topic,
                          Done done) {
  threads_.loop.post([this, connection = std::move(connection), request = std::move(request),
                      check_topic = std::move(check_topic), done = std::move(done)]() mutable {
    const auto pending = std::make_shared<PendingRequest>(std::move(request));
    pending->check_topic = std::move(check_topic);
    serve(pending, &connection, std::move(done));
  });
}

void ShareSessions::acknowledge(ShareFetchRequest request, Done done) {
  threads_.loop.post([this, request = std::move(request), done = std::move(done)]() mutable {
    serve(std::make_shared<PendingRequest>(std::move(request)), nullptr, std::move(done));
  });
}

void ShareSessions::on_disconnect(uint64_t connection) {
  threads_.loop.post([this, connection] {
    auto each = sessions_by_connection_.lower_bound({connection, {}});
    while (each != sessions_by_connection_.end() && each->first == connection) {
      end_session(SessionKey((each++)->second));
    }
  });
}

void ShareSessions::forget(ShareKey key) {
  threads_.loop.post([this, key = std::move(key)] {
    if (const auto queue = queues_.extract(key)) {
      queue.mapped()->fail(
          failure(ErrorCode::not_leader_or_follower, "the group's state has changed"));
    }
  });
}

Result<ShareSessions::Session*>
ShareSessions::enter_session(const PendingRequest& pending, const Connection* fetching_connection) {
  BECK_TRY(check(pending.request));
  const SessionKey& key = pending.key;
  const int32_t epoch = pending.request.share_session_epoch;
  const auto found = sessions_.find(key);
  if (epoch == share_session_epoch::open && fetching_connection != nullptr) {
    if (has_acknowledgements(pending.request)) {
      return failure(ErrorCode::invalid_request, "a session's first fetch can acknowledge nothing");
    }
    // Its opening may have waited for __share_group_state, and nothing would end the session now.
    if (fetching_connection->watch.expired()) {
      return failure(ErrorCode::share_session_not_found, "the connection has closed");
    }
    if (found != sessions_.end()) {
      unpark(found->second);
      sessions_by_connection_.erase({found->second.connection, key});
    } else if (std::ssize(sessions_) >= cluster_->config_of(key.first).max_share_sessions) {
      return failure(ErrorCode::share_session_limit_reached,
                     "the broker has the sessions that group.share.max.share.sessions allows");
    }
    sessions_by_connection_.emplace(fetching_connection->id, key);
    return &(sessions_[key] = {fetching_connection->id});
  }
  if (found == sessions_.end() && epoch != share_session_epoch::open) {
    return failure(ErrorCode::share_session_not_found, "the member has no share session");
  }
  if (epoch == share_session_epoch::open ||
      (epoch != share_session_epoch::close && epoch != found->second.epoch)) {
    return failure(ErrorCode::invalid_share_session_epoch, "the share session is at another epoch");
  }
  found->second.epoch = epoch == INT32_MAX ? 1 : epoch + 1;
  return &found->second;
}

void ShareSessions::serve(const RequestPointer& pending, const Connection* fetching_connection,
                          Done done) {
  const Join answer([pending, done = std::move(done)] { done(pending->take_response()); });
  start(pending, fetching_connection, answer);
  answer.close();
}

void ShareSessions::start(const RequestPointer& pending, const Connection* fetching_connection,
                          const Join& answer) {
  const ShareFetchRequest& request = pending->request;
  const auto entered = enter_session(*pending, fetching_connection);
  if (!entered) {
    pending->response = {.error_code = entered.code(), .error_message = entered.error().message};
    // Clients ask again at once, so a full broker holds its answer back.
    if (entered.code() == ErrorCode::share_session_limit_reached) {
      scheduler_.after(std::min(request.max_wait_ms, max_refusal_wait_ms), answer.part());
    }
    return;
  }
  pending->response.acquisition_lock_timeout_ms =
      static_cast<int32_t>(cluster_->config_of(pending->key.first).lock_duration_ms);
  take_acknowledgements(*pending, answer);
  if (request.share_session_epoch == share_session_epoch::close) {
    end_session(pending->key);
    return;
  }
  if (fetching_connection == nullptr) {
    return;
  }
  Session& session = **entered;
  unpark(session);
  for (const auto& [id, partition] : pending->partitions) {
    if (session.partitions.size() < max_session_partitions) {
      session.partitions.insert(id);
    }
  }
  for (const auto& [topic, indexes] : request.forgotten_topics_data) {
    for (const int32_t index : indexes) {
      session.partitions.erase({topic, index});
    }
  }
  if (request.is_renew_ack) {
    return;
  }
  session.parked = {pending, answer.part()};
  pending->ticket = ++last_ticket_;
  attempt(pending->key, pending->ticket);
  if (session.parked && !pending->is_due) {
    session.parked->deadline = scheduler_.schedule(request.max_wait_ms, [this, pending] {
      pending->is_due = true;
      attempt(pending->key, pending->ticket);
    });
  }
}

void ShareSessions::take_acknowledgements(PendingRequest& pending, const Join& answer) {
  const auto& [group, member] = pending.key;
  for (const ShareTopic& topic : pending.request.topics) {
    for (const auto& [index, batches] : topic.partitions) {
      const PartitionId id{topic.topic_id, index};
      ShareFetchResponse::Partition& entry = pending.partitions[id];
      if (batches.empty()) {
        continue;
      }
      auto done = answer.part([&entry](const Status& outcome) {
        if (!outcome) {
          entry.acknowledge_error_code = outcome.code();
          entry.acknowledge_error_message = outcome.error().message;
        }
      });
      const auto led = epoch_led(id);
      const Status valid =
          led ? check_acknowledgements(batches, pending.request.is_renew_ack) : led.error();
      const auto queue = queues_.find({group, id});
      if (valid && queue != queues_.end()) {
        queue->second->acknowledge(member, batches, std::move(done));
      } else {
        // The partition exists, where Kafka's code says otherwise. Its locks went with its leader.
        done(valid ? failure(ErrorCode::invalid_record_state,
                             "the group holds no record of this partition in this leader epoch")
                   : valid);
      }
    }
  }
}

Result<LeaderEpoch> ShareSessions::epoch_led(const PartitionId& partition) const {
  BECK_TRY(view_->find(partition.topic, partition.index));
  const metadata::PartitionState& state =
      view_->image->find_topic(partition.topic)->partitions[partition.index];
  if (state.leader != self_) {
    return failure(ErrorCode::not_leader_or_follower, "this broker does not lead the partition");
  }
  return state.leader_epoch;
}

Result<std::shared_ptr<SharePartition>> ShareSessions::queue_for(const ShareKey& key) {
  BECK_ASSIGN(const LeaderEpoch epoch, epoch_led(key.partition));
  std::shared_ptr<SharePartition>& queue = queues_[key];
  if (!queue) {
    const replica::LocalReplica hosted = *view_->find(key.partition.topic, key.partition.index);
    queue = std::make_shared<SharePartition>(key, hosted.partition->shared_from_this(), epoch,
                                             cluster_->config_of(key.group), threads_);
    queue->load();
  }
  return queue;
}

void ShareSessions::attempt(const SessionKey& key, uint64_t ticket) {
  const auto found = sessions_.find(key);
  if (found == sessions_.end() || !found->second.parked ||
      found->second.parked->pending->ticket != ticket) {
    return;
  }
  Session& session = found->second;
  PendingRequest& pending = *session.parked->pending;
  AcquireRequest demand{key.second, pending.request.max_records,
                        pending.request.share_acquire_mode == acquire_mode::record_limit};
  storage::ReadLimits limits{
      .max_bytes = std::clamp<int64_t>(pending.request.max_bytes, 0, view_->fetch_max_bytes)};

  // Each fetch starts at another partition, so that a busy one starves none.
  std::vector<PartitionId> order(session.partitions.begin(), session.partitions.end());
  std::ranges::rotate(order,
                      order.begin() + session.epoch % std::max<ptrdiff_t>(std::ssize(order), 1));
  std::vector<std::shared_ptr<SharePartition>> idle;
  int served = 0;
  for (auto id = order.begin();
       id != order.end() && served < max_open_files && (served == 0 || demand.max_records > 0);
       ++id) {
    const ShareKey share{key.first, *id};
    const auto known = pending.partitions.find(*id);
    if (known != pending.partitions.end() && known->second.error_code != ErrorCode::none) {
      continue;
    }
    const Status allowed = pending.check_topic(*view_->image, id->topic);
    const auto queue = allowed ? queue_for(share) : allowed.error();
    auto delivery = queue ? (*queue)->acquire(demand, limits) : queue.error();
    if (!delivery) {
      pending.partitions[*id].error_code = delivery.code();
      pending.partitions[*id].error_message = delivery.error().message;
      if (queue && ((*queue)->fault() || delivery.code() != ErrorCode::kafka_storage_error)) {
        (*queue)->fail(delivery.error());
        queues_.erase(share);
      }
    } else if (delivery->acquired.empty()) {
      idle.push_back(*queue);
    } else {
      for (const auto& run : delivery->acquired) {
        demand.max_records -= run.last_offset - run.first_offset + 1;
      }
      limits = {.max_bytes = std::max<int64_t>(limits.max_bytes - delivery->batches.length, 0),
                .at_least_one = false};
      pending.partitions[*id].records.range = std::move(delivery->batches);
      pending.partitions[*id].acquired_records = std::move(delivery->acquired);
      ++served;
    }
  }

  if (served > 0 || idle.empty() ||
      (pending.is_due && std::ranges::none_of(idle, &SharePartition::is_busy))) {
    unpark(session);
    return;
  }
  for (const auto& queue : idle) {
    queue->wait(ticket, [this, key, ticket] { attempt(key, ticket); });
  }
}

void ShareSessions::unpark(Session& session) {
  const std::optional<ParkedFetch> parked = std::exchange(session.parked, std::nullopt);
  if (!parked) {
    return;
  }
  for (const PartitionId& id : session.partitions) {
    if (const auto queue = queues_.find({parked->pending->key.first, id}); queue != queues_.end()) {
      queue->second->stop_waiting(parked->pending->ticket);
    }
  }
  parked->finish();
}

void ShareSessions::end_session(const SessionKey& key) {
  auto ended = sessions_.extract(key);
  unpark(ended.mapped());
  sessions_by_connection_.erase({ended.mapped().connection, key});
  const auto& [group, member] = key;
  const auto other = sessions_.lower_bound({group, ""});
  const bool is_last = other == sessions_.end() || other->first.first != group;
  for (auto queue = queues_.lower_bound({group, {}});
       queue != queues_.end() && queue->first.group == group;) {
    queue->second->release(member);
    queue = is_last ? queues_.erase(queue) : std::next(queue);
  }
}

} // namespace beck::coordinator
