#include "protocol/api/fetch.h"

#include "base/clock.h"
#include "broker/endpoints.h"
#include "broker/records/fetch_reading.h"
#include "broker/records/services.h"
#include "replica/partition.h"

namespace beck::broker {

using namespace protocol;

namespace {

constexpr Version knows_storage_error_since = 6;
constexpr Version reads_followers_since = 11;
constexpr Version fetch_uses_topic_ids_since = 13;
constexpr Version names_leaders_since = 16;
/// The replica id of a tool that may read any replica.
constexpr NodeId debugging_consumer{-2};

/// A fetch from its arrival to its answer. Its session keeps it, and only its loop touches it,
/// apart from wake().
class DelayedFetch final : public replica::Watcher,
                           public std::enable_shared_from_this<DelayedFetch> {
public:
  DelayedFetch(RecordCall<FetchRequest> call, FetchParams order)
      : call_(std::move(call)), loop_(call_.slot.loop()),
        params_(std::make_shared<FetchParams>(std::move(order))),
        is_due_(call_.request.max_wait_ms <= 0) {}
  DelayedFetch(const DelayedFetch&) = delete;
  ~DelayedFetch() { unwatch(); }

  void start() {
    call_.slot.keep(shared_from_this());
    read();
  }

private:
  /// `action(fetch)`, made to do nothing once the fetch is over.
  auto while_alive(auto action) {
    return [weak = weak_from_this(), action = std::move(action)]() mutable {
      if (const auto self = weak.lock()) {
        action(*self);
      }
    };
  }

  void wake() override {
    if (!is_awake_.exchange(true)) {
      loop_.post(while_alive([](DelayedFetch& self) {
        self.is_awake_ = false;
        self.read();
      }));
    }
  }

  int64_t sent_after_ns() const override { return params_->sent_after_ns; }

  void read() {
    if (!is_on_worker_) {
      const FetchPass pass{std::exchange(is_first_pass_, false), is_due_, Wait::never};
      act_on(read_for_fetch(*call_.services.view(), *params_, pass));
    }
  }

  void act_on(FetchReading reading) {
    switch (reading.verdict) {
    case FetchReading::ReadOutcome::answer:
      answer(std::move(reading.results));
      break;
    case FetchReading::ReadOutcome::wait:
      wait_for(std::move(reading.seen));
      break;
    case FetchReading::ReadOutcome::needs_disk:
      read_on_worker();
      break;
    }
  }

  void answer(decltype(FetchReading::results) results) {
    unwatch();
    for (auto& result : results) {
      if (result.error_code == ErrorCode::kafka_storage_error &&
          call_.version() < knows_storage_error_since) {
        result.error_code = ErrorCode::not_leader_or_follower;
      }
    }
    FetchResponse response = FetchSessions::respond(params_->scope, std::move(results));
    if (call_.version() >= names_leaders_since) {
      name_leaders(response);
    }
    call_.reply(response);
  }

  void name_leaders(FetchResponse& response) const {
    for (auto& topic : response.responses) {
      for (auto& result : topic.partitions) {
        if (calls_for_leader(result.error_code)) {
          const auto view = call_.services.view();
          const auto [id, epoch] = known_leader(*view, topic.topic_id, "", result.partition_index);
          result.current_leader = {id, epoch};
          add_endpoint(response.node_endpoints, *view->image, id, *call_.peer);
        }
      }
    }
  }

  void wait_for(decltype(FetchReading::seen) seen) {
    if (is_due_) { // It fell due while a worker was reading.
      read();
      return;
    }
    unwatch();
    watched_ = std::move(seen);
    for (const auto& [partition, end] : watched_) {
      partition->watch(*this, end, params_->isolation, params_->source);
    }
    if (!deadline_) {
      deadline_.emplace(loop_);
      deadline_->start(call_.request.max_wait_ms, while_alive([](DelayedFetch& self) {
                         self.is_due_ = true;
                         self.read();
                       }));
    }
  }

  void unwatch() {
    for (const auto& [partition, end] : std::exchange(watched_, {})) {
      partition->unwatch(*this);
    }
  }

  void read_on_worker() {
    is_on_worker_ = true;
    call_.services.workers.post([&loop = loop_, weak = weak_from_this(), order = params_,
                                 view = call_.services.view(), is_due = is_due_] {
      loop.post([weak, reading = read_for_fetch(*view, *order,
                                                {false, is_due, Wait::for_disk})]() mutable {
        if (const auto self = weak.lock()) {
          self->is_on_worker_ = false;
          self->act_on(std::move(reading));
        }
      });
    });
  }

  RecordCall<FetchRequest> call_;
  net::EventLoop& loop_;
  std::shared_ptr<const FetchParams> params_;
  bool is_due_;
  bool is_first_pass_ = true;
  bool is_on_worker_ = false;
  std::atomic<bool> is_awake_ = false;
  decltype(FetchReading::seen) watched_;
  std::optional<net::Timer> deadline_;
};

} // namespace

template <> void handle(RecordCall<FetchRequest> call) {
  const FetchRequest& request = call.request;
  const bool uses_topic_ids = call.version() >= fetch_uses_topic_ids_since;
  auto scope = call.services.fetch_sessions.open(request, uses_topic_ids, steady_clock_ms());
  if (!scope) {
    call.reply({.error_code = scope.code()});
    return;
  }
  FetchParams order{.scope = *std::move(scope),
                    .uses_topic_ids = uses_topic_ids,
                    .isolation = replica::isolation_from(request.isolation_level),
                    .min_bytes = request.min_bytes,
                    .max_bytes = request.max_bytes,
                    .access = call.access};
  const NodeId sender =
      request.replica_id != NodeId() ? request.replica_id : request.replica_state.replica_id;
  if (sender.is_set()) {
    order.isolation = replica::Isolation::none;
    order.follower = sender;
    order.follower_epoch = request.replica_state.replica_epoch;
    order.sent_after_ns = call.sent_after_ns;
    order.rate = &call.services.leader_rate;
    if (call.access.allows_on_cluster(security::Operation::cluster_action)) {
      call.waive_quotas();
    }
  } else if (call.version() >= reads_followers_since || sender == debugging_consumer) {
    order.source = replica::Source::any_replica;
    if (!request.rack_id.empty() &&
        !call.services.view()->settings.get(config::key::replica_selector_class).empty()) {
      order.rack = request.rack_id;
    }
  }
  std::make_shared<DelayedFetch>(std::move(call), std::move(order))->start();
}

} // namespace beck::broker
