#include "client/share/share_consumer.h"

#include "base/logging.h"

namespace beck::client {
namespace {

constexpr int64_t share_health_check_interval_ms = 500;
/// With no acknowledgement to send, a broker that does not answer is not worth a long wait.
constexpr int64_t max_share_leave_wait_ms = 3'000;

} // namespace

ShareConsumer::ShareConsumer(net::EventLoop& loop, ShareSettings settings,
                             std::vector<std::string> topics, Events events)
    : settings_(std::move(settings)), topics_(std::move(topics)), events_(std::move(events)),
      session_events_{std::move(events_.on_record),
                      [this] {
                        wake();
                        events_.on_change();
                      },
                      [this](int64_t count, const Error& cause) {
                        lost_acknowledgements_ += count;
                        loss_ = cause;
                        if (events_.on_acknowledgements_lost) {
                          events_.on_acknowledgements_lost();
                        }
                      },
                      [this](const Error& error) { fail(error); }},
      cluster_(loop, settings_.client),
      metadata_(cluster_, topic_creation(settings_.may_create_topics, settings_.hints_at_typos),
                [this] { on_metadata(); }),
      member_(cluster_, settings_.group_id, topics_,
              {[this] { wake(); }, [this](const Error& error) { fail(error); }}),
      timer_(loop) {}

void ShareConsumer::start() {
  cluster_.bootstrap([this](const Status& reached) {
    if (!reached) {
      fail(reached.error());
    } else if (!is_stopped_) {
      for (const std::string& topic : topics_) {
        metadata_.track(topic);
      }
      member_.join();
      watch_health(0);
    }
  });
}

void ShareConsumer::on_metadata() {
  if (!metadata_.status() && !is_retriable(metadata_.status().code())) {
    fail(metadata_.status().error());
  }
  for (const auto& [name, topic] : metadata_.topics()) {
    if (topic.error != ErrorCode::none && !is_retriable(topic.error)) {
      fail(metadata_.error_of(name));
    }
  }
  wake();
}

void ShareConsumer::want(int64_t count) {
  const auto wanted =
      static_cast<int32_t>(std::clamp<int64_t>(count, 0, settings_.max_poll_records));
  if (std::exchange(wanted_, wanted) < wanted) {
    wake();
  }
}

void ShareConsumer::acknowledge(const RecordLock& lock, AcknowledgeType type) {
  sessions_.at(lock.broker).acknowledge(lock, type);
  wake();
}

PartitionCounts ShareConsumer::partition_counts() const {
  return metadata_.partition_counts();
}

void ShareConsumer::wake() {
  if (!std::exchange(is_woken_, true)) {
    cluster_.loop().post(lifetime_.guard([this] { run_round(); }));
  }
}

void ShareConsumer::run_round() {
  is_woken_ = false;
  report_lost_acknowledgements();
  if (is_closing_) {
    advance_closing();
    return;
  }
  std::map<NodeId, ShareSession::Partitions> by_leader;
  size_t readable = 0;
  for (const auto& [id, name] : names_of(member_.assignment(), metadata_.topics())) {
    if (const NodeId leader = metadata_.leader_of(name).id; cluster_.brokers().contains(leader)) {
      if (!events_.wants_partition || events_.wants_partition(name)) {
        by_leader[leader][id] = name;
      }
      sessions_.try_emplace(leader, cluster_, metadata_, settings_, member_.id(), leader,
                            session_events_);
      ++readable;
    }
  }
  if (readable < member_.assignment().size()) {
    metadata_.refresh();
  }
  for (auto& [broker, session] : sessions_) {
    session.advance(by_leader[broker], is_stopped_ ? 0 : wanted_);
  }
}

void ShareConsumer::report_lost_acknowledgements() {
  if (lost_acknowledgements_ == 0) {
    return;
  }
  const int64_t count = std::exchange(lost_acknowledgements_, 0);
  const Error error = loss_.within(
      fmt::format("cannot acknowledge {} record{} to share group '{}', which may deliver {} again",
                  count, count == 1 ? "" : "s", settings_.group_id, count == 1 ? "it" : "them"));
  if (is_closing_) {
    close_status_ = error;
  } else {
    log_warning("{}", error.message);
  }
}

bool ShareConsumer::has_fetched() const {
  return std::ranges::any_of(sessions_, [](const auto& entry) { return entry.second.is_open(); });
}

Status ShareConsumer::health() const {
  for (const auto& [name, topic] : metadata_.topics()) {
    if (topic.error != ErrorCode::none) {
      return metadata_.error_of(name);
    }
  }
  for (const auto& [broker, session] : sessions_) {
    BECK_TRY(session.health());
  }
  BECK_TRY(metadata_.status());
  return member_.health();
}

void ShareConsumer::watch_health(int64_t unhealthy_ms) {
  const Status status = health();
  if (!status && unhealthy_ms >= wait_notice_ms - share_health_check_interval_ms && !is_stopped_) {
    report_wait(awaited_after(status.error()));
  }
  const int64_t next_ms = status ? 0 : unhealthy_ms + share_health_check_interval_ms;
  timer_.start(share_health_check_interval_ms, [this, next_ms] { watch_health(next_ms); });
}

void ShareConsumer::fail(const Error& error) {
  if (!std::exchange(is_stopped_, true)) {
    cluster_.loop().post(lifetime_.guard([this, error] { events_.on_error(error); }));
  }
}

void ShareConsumer::close(Done<> done) {
  is_stopped_ = is_closing_ = true;
  on_closed_ = std::move(done);
  const auto has_acknowledgements = [this] {
    return std::ranges::any_of(
        sessions_, [](const auto& entry) { return entry.second.has_acknowledgements(); });
  };
  const int64_t limit_ms =
      has_acknowledgements() ? settings_.client.request_timeout_ms : max_share_leave_wait_ms;
  timer_.start(limit_ms, [this, has_acknowledgements, limit_ms] {
    if (has_acknowledgements()) {
      close_status_ = failure(ErrorCode::request_timed_out,
                              "cannot acknowledge records to share group '{}': no answer within {} "
                              "ms",
                              settings_.group_id, limit_ms);
    }
    finish_closing();
  });
  wake();
}

void ShareConsumer::advance_closing() {
  bool are_closed = true;
  for (auto& [broker, session] : sessions_) {
    are_closed = session.advance_closing() && are_closed;
  }
  if (are_closed && !std::exchange(is_leaving_, true)) {
    member_.leave([this] { finish_closing(); });
  }
}

void ShareConsumer::finish_closing() {
  if (on_closed_) {
    std::exchange(on_closed_, {})(close_status_);
  }
}

} // namespace beck::client
