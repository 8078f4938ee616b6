#include "client/group/group_member.h"

#include "base/clock.h"
#include "base/logging.h"

// What a member does next. The requests themselves are in group_requests.cpp.

namespace beck::client {
namespace {

using Step = GroupProtocol::Step;

/// A member that is not seen to leave is only missed later, so that is not worth a long wait.
constexpr int64_t max_leave_wait_ms = 3'000;

} // namespace

GroupMember::GroupMember(Cluster& cluster, MetadataTracker& metadata, Fetcher& fetcher,
                         const ConsumerSettings& settings, Events events)
    : cluster_(cluster), metadata_(metadata), fetcher_(fetcher), settings_(settings),
      events_(std::move(events)), classic_protocol_(settings),
      consumer_protocol_(settings, metadata.topics()),
      protocol_(settings.uses_consumer_protocol ? static_cast<GroupProtocol&>(consumer_protocol_)
                                                : classic_protocol_),
      backoff_(cluster.retry_backoff()), retry_timer_(cluster.loop()), timer_(cluster.loop()),
      close_timer_(cluster.loop()) {}

void GroupMember::subscribe(std::set<std::string> topics) {
  has_started_ = true;
  if (settings_.uses_consumer_protocol) {
    consumer_protocol_.subscribe(std::move(topics));
  } else {
    classic_protocol_.subscribe(std::move(topics));
    classic_protocol_.on_partition_counts(metadata_.partition_counts());
  }
  advance();
}

bool GroupMember::is_stable() const {
  return protocol_.step() == Step::rest && unpositioned().empty() && !awaits_completeness();
}

bool GroupMember::awaits_completeness() const {
  return settings_.uses_consumer_protocol && fetcher_.stops_at_end() &&
         !consumer_protocol_.is_complete();
}

void GroupMember::advance() {
  if (!has_started_ || is_busy_ || is_closed_ || retry_timer_.is_running()) {
    return;
  }
  if (on_closed_) {
    advance_closing();
    return;
  }
  if (has_failed_) {
    return;
  }
  if (coordinator_ == nullptr) {
    find_coordinator();
    return;
  }
  const Step step = protocol_.step();
  if (step == Step::sync) {
    sync();
  } else if (step == Step::join || (step == Step::release && release())) {
    join();
  } else {
    send_periodic_requests(step == Step::rest);
  }
}

bool GroupMember::release() {
  const PartitionSet partitions = protocol_.to_release();
  bool is_all_confirmed = true;
  for (const auto& [name, partition] : fetcher_.partitions()) {
    if (partitions.contains(name)) {
      partition->is_revoked = true;
      is_all_confirmed = is_all_confirmed && partition->is_all_confirmed();
    }
  }
  if (!is_all_confirmed) {
    return false;
  }
  const auto is_released = [&](const auto& entry) { return partitions.contains(entry.first); };
  if (!is_commit_blocked_ && std::ranges::any_of(uncommitted(), is_released)) {
    next_commit_ms_ = 0;
    return false;
  }
  protocol_.on_released();
  drop_lost_partitions();
  return true;
}

void GroupMember::send_periodic_requests(bool is_at_rest) {
  const int64_t now_ms = steady_clock_ms();
  if (now_ms >= next_heartbeat_ms_) {
    heartbeat();
    return;
  }
  if (const PartitionSet partitions = is_at_rest ? unpositioned() : PartitionSet();
      !partitions.empty()) {
    fetch_offsets(partitions);
    return;
  }
  if (is_at_rest && awaits_completeness() && !has_checked_) {
    check_completeness();
    return;
  }
  // After a kill the start would be looked up anew, and could then lie past unfinished records.
  const auto has_start = [](const auto& entry) { return entry.second->taken.offset.is_set(); };
  if (has_uncommitted_start_ && std::ranges::all_of(fetcher_.partitions(), has_start)) {
    has_uncommitted_start_ = false;
    next_commit_ms_ = 0;
  }
  if (now_ms >= next_commit_ms_) {
    next_commit_ms_ = now_ms + std::max(settings_.auto_commit_interval_ms, 1);
    if (const Positions positions = uncommitted(); !positions.empty() && !is_commit_blocked_) {
      commit(positions);
      return;
    }
  }
  timer_.start(std::min(next_heartbeat_ms_, next_commit_ms_) - now_ms, [this] { advance(); });
}

void GroupMember::on_outcome(std::string_view purpose, const Status& outcome) {
  is_busy_ = is_rebalancing_ = false;
  health_ = {};
  if (outcome) {
    backoff_.reset();
    advance();
    return;
  }
  const Error error =
      outcome.error().within(fmt::format("cannot {} group '{}'", purpose, settings_.group_id));
  const bool had_uncommitted = !uncommitted().empty();
  const bool had_partitions = !protocol_.owned().empty();
  const auto reaction = protocol_.on_error(error.code);
  if (had_partitions && protocol_.owned().empty()) {
    if (on_closed_ && had_uncommitted) {
      close_status_ = error;
    } else if (!on_closed_) {
      log_warning("group '{}' dropped this member ({}); records since its last commit will be "
                  "read again",
                  settings_.group_id, error_name(error.code));
    }
    drop_lost_partitions();
  }
  if (reaction == GroupProtocol::ErrorAction::give_up) {
    has_failed_ = true;
    health_ = error;
    events_.on_error(error);
  } else if (reaction != GroupProtocol::ErrorAction::proceed) {
    health_ = error;
    coordinator_ =
        reaction == GroupProtocol::ErrorAction::find_coordinator ? nullptr : coordinator_;
    retry_timer_.start(backoff_.next_ms(), [this] { advance(); });
  }
  advance();
}

void GroupMember::close(Done<> done) {
  on_closed_ = std::move(done);
  const bool must_commit = !uncommitted().empty();
  if (!must_commit && protocol_.member_id().empty()) {
    finish_closing({});
    return;
  }
  if (!must_commit && is_rebalancing_) {
    coordinator_->abandon();
    is_busy_ = is_rebalancing_ = false;
  }
  const int64_t limit_ms = must_commit ? settings_.client.request_timeout_ms : max_leave_wait_ms;
  close_timer_.start(limit_ms, [this, limit_ms] {
    const Error late =
        failure(ErrorCode::request_timed_out, "cannot commit to group '{}': no answer within {} ms",
                settings_.group_id, limit_ms);
    finish_closing(uncommitted().empty() ? close_status_ : health_ ? late : health_);
  });
  advance();
}

void GroupMember::advance_closing() {
  const Positions positions = uncommitted();
  // A static member of the consumer protocol says that it will be back, or it could not be.
  const bool must_leave = (!settings_.group_instance_id || settings_.uses_consumer_protocol) &&
                          !protocol_.member_id().empty();
  if (has_failed_ && !positions.empty()) {
    close_status_ = health_;
  }
  if (has_failed_ || positions.empty()) {
    if (must_leave && coordinator_ != nullptr) {
      leave();
    } else if (must_leave && !has_failed_) {
      find_coordinator();
    } else {
      finish_closing(close_status_);
    }
  } else if (coordinator_ == nullptr) {
    find_coordinator();
  } else if (protocol_.step() == Step::sync) {
    sync();
  } else if (is_commit_blocked_ && protocol_.step() == Step::join) {
    join();
  } else if (is_commit_blocked_) {
    close_status_ = failure(ErrorCode::rebalance_in_progress,
                            "cannot commit to group '{}': it is rebalancing", settings_.group_id);
    health_ = close_status_;
    has_failed_ = true;
    advance_closing();
  } else {
    commit(positions);
  }
}

void GroupMember::finish_closing(const Status& outcome) {
  if (!std::exchange(is_closed_, true)) {
    cluster_.loop().post(lifetime_.guard([this, outcome] { on_closed_(outcome); }));
  }
}

Positions GroupMember::uncommitted() const {
  Positions positions;
  for (const auto& [name, partition] : fetcher_.partitions()) {
    const Position position = partition->safe_position();
    const auto committed = committed_.find(name);
    if (settings_.commits && position.offset.is_set() &&
        (committed == committed_.end() || committed->second != position.offset)) {
      positions[name] = position;
    }
  }
  return positions;
}

PartitionSet GroupMember::unpositioned() const {
  PartitionSet partitions;
  for (const TopicPartition& name : protocol_.owned()) {
    // A release may have been called off by a second change of topics.
    const auto found = fetcher_.partitions().find(name);
    if (found == fetcher_.partitions().end() || found->second->is_revoked) {
      partitions.insert(name);
    }
  }
  return partitions;
}

void GroupMember::drop_lost_partitions() {
  for (const auto& [name, partition] : Fetcher::Partitions(fetcher_.partitions())) {
    if (!protocol_.owned().contains(name)) {
      fetcher_.unassign(name);
      committed_.erase(name);
    }
  }
}

} // namespace beck::client
