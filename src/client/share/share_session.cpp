#include "client/share/share_session.h"

#include "client/share/acquired_records.h"

namespace beck::client {
namespace {

namespace acknowledge_type = protocol::acknowledge_type;
namespace session_epoch = protocol::share_session_epoch;

/// Renewals and the limit on records came with this version, in Kafka 4.2.
constexpr protocol::Version oldest_version = 2;
/// A lock is renewed this often in its time, so that one late renewal does not lose it.
constexpr int32_t renewals_per_timeout = 3;
/// Larger sets of refused acknowledgements are not worth a request each.
constexpr size_t max_unconfirmed = 1024;

} // namespace

ShareSession::ShareSession(Cluster& cluster, MetadataTracker& metadata,
                           const ShareSettings& settings, const std::string& member_id,
                           NodeId broker, const Events& events)
    : cluster_(cluster), metadata_(metadata), settings_(settings), member_id_(member_id),
      broker_(broker), events_(events), backoff_(cluster.retry_backoff()),
      retry_timer_(cluster.loop()), renewal_timer_(cluster.loop()) {}

template <class Request, class Handle>
void ShareSession::call(Request request, Handle handle, int64_t wait_ms) {
  is_busy_ = true;
  request.group_id = settings_.group_id;
  request.member_id = member_id_;
  request.share_session_epoch = epoch_;
  auto on_response = [this, handle](const Result<typename Request::Response>& response) {
    is_busy_ = false;
    if (!response) {
      lose_session(response.error());
    } else if (response->error_code != ErrorCode::none) {
      lose_session(
          broker_error(response->error_code, "the broker refused", response->error_message));
    } else {
      // After the final epoch this is the opening one.
      epoch_ = epoch_ == INT32_MAX ? 1 : epoch_ + 1;
      handle(*response);
    }
    events_.on_change();
  };
  connection_->send(std::move(request), lifetime_.guard(std::move(on_response)),
                    {.oldest = oldest_version, .extra_wait_ms = wait_ms});
}

void ShareSession::advance(const Partitions& partitions, int32_t wanted) {
  if (is_busy_) {
    return;
  }
  if (has_acknowledgements()) {
    send_acknowledgements();
  } else if (partitions.empty()) {
    health_ = {};
  } else if (wanted > 0 && !retry_timer_.is_running()) {
    fetch(partitions, wanted);
  }
}

bool ShareSession::advance_closing() {
  if (is_busy_) {
    return false;
  }
  if (has_acknowledgements()) {
    send_acknowledgements();
  } else if (epoch_ != session_epoch::open) {
    held_.clear();
    epoch_ = session_epoch::close;
    call(protocol::ShareAcknowledgeRequest(), [](const auto&) {}, 0);
  }
  return !is_busy_;
}

void ShareSession::fetch(const Partitions& partitions, int32_t wanted) {
  if (epoch_ == session_epoch::open) {
    connection_ = cluster_.connection_to(broker_, ConnectionKind::data);
  }
  // A renewal cannot be sent while the broker holds a fetch.
  const int32_t wait_ms =
      std::min(settings_.fetch_max_wait_ms, lock_timeout_ms_ / (2 * renewals_per_timeout));
  protocol::ShareFetchRequest request{
      .max_wait_ms = wait_ms,
      .min_bytes = settings_.fetch_min_bytes,
      .max_bytes = settings_.fetch_max_bytes,
      .max_records = wanted,
      .batch_size = wanted,
      .share_acquire_mode = settings_.limits_records ? protocol::acquire_mode::record_limit
                                                     : protocol::acquire_mode::batch_optimized};
  for (const auto& [id, name] : partitions) {
    partitions_under(request.topics, id.topic_id).push_back({id.index});
  }
  for (const auto& [id, name] : std::exchange(partitions_, partitions)) {
    if (!partitions.contains(id)) {
      partitions_under(request.forgotten_topics_data, id.topic_id).push_back(id.index);
    }
  }
  call(std::move(request), [this](const auto& response) { on_fetched(response); }, wait_ms);
}

void ShareSession::on_fetched(const protocol::ShareFetchResponse& response) {
  health_ = {};
  if (response.acquisition_lock_timeout_ms > 0) {
    lock_timeout_ms_ = response.acquisition_lock_timeout_ms;
  }
  for (const auto& topic : response.responses) {
    for (const auto& answer : topic.partitions) {
      const auto found = partitions_.find({topic.topic_id, answer.partition_index});
      if (found == partitions_.end()) {
        continue;
      }
      if (answer.error_code != ErrorCode::none) {
        on_failure(broker_error(answer.error_code, "cannot read " + to_string(found->second),
                                answer.error_message));
      } else if (!answer.acquired_records.empty()) {
        take_records(found->first, answer);
      }
    }
  }
  if (health_) {
    backoff_.reset();
  }
  renew_later();
}

void ShareSession::take_records(PartitionId id,
                                const protocol::ShareFetchResponse::Partition& answer) {
  ConsumedRecord record;
  record.partition = &partitions_.at(id);
  RecordCursor cursor(answer.records.view, {answer.acquired_records.front().first_offset}, {},
                      settings_.checks_crcs, scratch_);
  const auto on_record = [&](int16_t delivery_count) {
    record.note_batch(cursor.batch());
    record.delivery_count = delivery_count;
    held_.emplace_hint(held_.end(), id, record.offset);
    events_.on_record(record, {broker_, session_number_, id, record.offset});
  };
  const auto on_gap = [&](Offset first, Offset last) {
    waiting_[{id, first}] = {last, acknowledge_type::gap};
  };
  if (const Status read = walk_acquired(cursor, record, answer.acquired_records, on_record, on_gap);
      !read) {
    events_.on_error(read.error().within("cannot read " + to_string(*record.partition)));
  }
}

bool ShareSession::holds(const RecordLock& lock) const {
  return lock.session_number == session_number_ && held_.contains({lock.partition, lock.offset});
}

void ShareSession::acknowledge(const RecordLock& lock, AcknowledgeType type) {
  const Place place(lock.partition, lock.offset);
  if (lock.session_number == session_number_ && held_.erase(place) > 0) {
    waiting_.insert_or_assign(waiting_.end(), place,
                              Acknowledgement{lock.offset, static_cast<int8_t>(type)});
  } else {
    events_.on_acknowledgements_lost(1, failure("the lock was lost meanwhile"));
  }
}

void ShareSession::renew_later() {
  if (held_.empty() || renewal_timer_.is_running()) {
    return;
  }
  renewal_timer_.start(lock_timeout_ms_ / renewals_per_timeout, [this] {
    for (const Place& place : held_) {
      waiting_[place] = {place.second, acknowledge_type::renew};
    }
    renew_later();
    events_.on_change();
  });
}

void ShareSession::send_acknowledgements() {
  if (refused_.empty()) {
    sent_.swap(waiting_);
  } else {
    sent_.insert(refused_.extract(refused_.begin()));
  }
  protocol::ShareAcknowledgeRequest request;
  for (const auto& [place, acknowledgement] : sent_) {
    const auto& [id, first] = place;
    auto& partitions = partitions_under(request.topics, id.topic_id);
    if (partitions.empty() || partitions.back().partition_index != id.index) {
      partitions.push_back({id.index});
    }
    auto& batches = partitions.back().acknowledgement_batches;
    if (!batches.empty() && batches.back().last_offset + 1 == first &&
        batches.back().acknowledge_types.front() == acknowledgement.type) {
      batches.back().last_offset = acknowledgement.last;
    } else {
      batches.push_back({first, acknowledgement.last, {acknowledgement.type}});
    }
    request.is_renew_ack = request.is_renew_ack || acknowledgement.type == acknowledge_type::renew;
  }
  call(std::move(request), [this](const auto& response) { on_acknowledged(response); }, 0);
}

void ShareSession::on_acknowledged(const protocol::ShareAcknowledgeResponse& response) {
  const Acknowledgements sent = std::exchange(sent_, {});
  for (const auto& topic : response.responses) {
    for (const auto& answer : topic.partitions) {
      if (answer.error_code == ErrorCode::none) {
        continue;
      }
      const PartitionId id{topic.topic_id, answer.partition_index};
      Acknowledgements refused(sent.lower_bound({id, Offset(0)}),
                               sent.upper_bound({id, Offset(INT64_MAX)}));
      // One lock that has run out fails all of its partition's acknowledgements.
      if (answer.error_code == ErrorCode::invalid_record_state && refused.size() > 1 &&
          refused.size() <= max_unconfirmed) {
        refused_.merge(refused);
      } else {
        give_up(refused,
                broker_error(answer.error_code, "the broker refused", answer.error_message));
      }
    }
  }
}

void ShareSession::give_up(const Acknowledgements& acknowledgements, const Error& cause) {
  int64_t count = 0;
  for (const auto& [place, acknowledgement] : acknowledgements) {
    if (acknowledgement.type == acknowledge_type::renew) {
      held_.erase(place);
    } else if (acknowledgement.type != acknowledge_type::gap) {
      ++count;
    }
  }
  if (count > 0) {
    events_.on_acknowledgements_lost(count, cause);
  }
}

void ShareSession::on_failure(const Error& error) {
  health_ = error;
  // The latter two are how a broker reports a partition whose state it must load again.
  if ((is_retriable(error.code) && error.code != ErrorCode::corrupt_message) ||
      error.code == ErrorCode::unknown_server_error ||
      error.code == ErrorCode::fenced_state_epoch) {
    metadata_.refresh();
    if (!retry_timer_.is_running()) {
      retry_timer_.start(backoff_.next_ms(), [this] { events_.on_change(); });
    }
  } else {
    events_.on_error(error);
  }
}

void ShareSession::lose_session(const Error& cause) {
  epoch_ = session_epoch::open;
  ++session_number_;
  partitions_.clear();
  held_.clear();
  for (Acknowledgements* acknowledgements : {&sent_, &refused_, &waiting_}) {
    give_up(std::exchange(*acknowledgements, {}), cause);
  }
  on_failure(cause.within(fmt::format("cannot read from broker {}", broker_)));
}

} // namespace beck::client
