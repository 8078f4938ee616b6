#include "client/producer/coordinator_channel.h"

#include "base/clock.h"

namespace beck::client {
namespace {

/// The commonest retry is for markers that are being written, which takes milliseconds.
constexpr int64_t first_retry_ms = 10;

/// The coordinator is the right one, and has done nothing.
bool is_busy(ErrorCode code) {
  return code == ErrorCode::concurrent_transactions ||
         code == ErrorCode::coordinator_load_in_progress;
}

} // namespace

CoordinatorChannel::CoordinatorChannel(Cluster& cluster, std::string transactional_id)
    : cluster_(cluster), transactional_id_(std::move(transactional_id)),
      backoff_(first_retry_ms, cluster.settings().retry_backoff_max_ms),
      retry_timer_(cluster.loop()), deadline_timer_(cluster.loop()),
      wait_watcher_(cluster.loop(), [this](int64_t since_ms) { return awaited(since_ms); }) {}

void CoordinatorChannel::start(Callback<void(BrokerConnection&)> send, Timeout timeout,
                               Done<> done) {
  call_.emplace();
  started_ms_ = steady_clock_ms();
  send_ = std::move(send);
  done_ = std::move(done);
  is_sent_ = had_unclear_answer_ = false;
  last_error_.reset();
  backoff_.reset();
  retry_timer_.cancel();
  deadline_timer_.start(timeout.limit_ms, [this, timeout] {
    finish(failure(ErrorCode::request_timed_out, "{} (waited {})",
                   last_error_ ? last_error_->message : "the coordinator does not answer",
                   timeout.setting.empty()
                       ? fmt::format("{} ms", timeout.limit_ms)
                       : fmt::format("{}={}", timeout.setting, timeout.limit_ms)));
  });
  attempt();
}

std::optional<std::string> CoordinatorChannel::awaited(int64_t since_ms) const {
  if (!call_ || !last_error_ || started_ms_ > since_ms) {
    return std::nullopt;
  }
  return fmt::format("the coordinator of transactional id '{}': {}", transactional_id_,
                     last_error_->message);
}

void CoordinatorChannel::attempt() {
  if (coordinator_ == nullptr) {
    auto on_found = [this](const Result<NodeId>& node) {
      if (node) {
        coordinator_ = cluster_.connection_to(*node);
        attempt();
      } else {
        on_failure(node.error());
      }
    };
    cluster_.find_coordinator(transactional_id_, call_->guard(on_found),
                              protocol::coordinator_type::transaction);
    return;
  }
  // Connecting first tells a request that never left from one whose answer was lost.
  coordinator_->connect(call_->guard([this](const Status& connected) {
    if (connected) {
      is_sent_ = true;
      send_(*coordinator_);
    } else {
      on_failure(connected.error());
    }
  }));
}

void CoordinatorChannel::on_answer(const Status& outcome) {
  is_sent_ = false;
  if (outcome) {
    finish({});
    return;
  }
  // A coordinator that loses its partition in the middle of a write cannot say if that lasts.
  const ErrorCode code = outcome.code();
  had_unclear_answer_ = had_unclear_answer_ || code == ErrorCode::unknown_server_error ||
                        (is_retriable(code) && !is_busy(code));
  on_failure(outcome.error());
}

void CoordinatorChannel::on_failure(const Error& error) {
  if (!is_retriable(error.code)) {
    finish(error);
    return;
  }
  last_error_ = error;
  coordinator_ = is_busy(error.code) ? coordinator_ : nullptr;
  retry_timer_.start(backoff_.next_ms(), [this] { attempt(); });
}

void CoordinatorChannel::finish(const Status& outcome) {
  call_.reset();
  retry_timer_.cancel();
  deadline_timer_.cancel();
  std::exchange(done_, {})(outcome);
}

} // namespace beck::client
