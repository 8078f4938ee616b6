#pragma once

#include "client/cluster.h"

namespace beck::client {

/// Carries requests to the coordinator of a transactional id, and follows it when it moves or
/// restarts. It works on one call at a time: a new call drops the last, whose `done` never runs.
class CoordinatorChannel {
public:
  struct Timeout {
    int64_t limit_ms = 0;
    /// The setting that the limit comes from, if any, for the message.
    std::string_view setting;
  };

  /// `cluster` outlives the channel.
  CoordinatorChannel(Cluster& cluster, std::string transactional_id);

  /// `handle` gives a response's outcome. The request is sent again while that is retriable.
  template <class Request, class Handle>
  void call(Request request, SendOptions options, Timeout timeout, Handle handle, Done<> done) {
    using Response = typename Request::Response;
    auto send = [this, request = std::move(request), options, handle](BrokerConnection& to) {
      to.send(request, call_->guard([this, handle](const Result<Response>& response) {
        on_answer(response ? handle(*response) : Status(response.error()));
      }),
              options);
    };
    start(std::move(send), timeout, std::move(done));
  }

  /// Whether an attempt of the last call may have taken effect without that being confirmed.
  bool is_in_doubt() const { return is_sent_ || had_unclear_answer_; }

private:
  void start(Callback<void(BrokerConnection&)> send, Timeout timeout, Done<> done);
  std::optional<std::string> awaited(int64_t since_ms) const;
  void attempt();
  void on_answer(const Status& outcome);
  void on_failure(const Error& error);
  void finish(const Status& outcome);

  Cluster& cluster_;
  const std::string transactional_id_;
  BrokerConnection* coordinator_ = nullptr;

  Callback<void(BrokerConnection&)> send_;
  Done<> done_;
  bool is_sent_ = false;
  bool had_unclear_answer_ = false;
  std::optional<Error> last_error_;
  Backoff backoff_;
  net::Timer retry_timer_;
  net::Timer deadline_timer_;
  int64_t started_ms_ = 0;
  WaitWatcher wait_watcher_;
  /// Guards the callbacks of the present call.
  std::optional<Lifetime> call_;
};

} // namespace beck::client
