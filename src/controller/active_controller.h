#pragma once

#include "controller/channel.h"
#include "controller/controller_options.h"
#include "controller/unclean_recovery.h"
#include "metadata/image_builder.h"
#include "quorum/member.h"
#include "security/quotas.h"

#include <deque>

namespace beck::controller {

/// The controller for as long as its node leads one epoch. It makes one decision at a time, on the
/// committed image, and answers once that is committed too. So it holds nothing that would have to
/// be undone when it is deposed, which fails all that is unanswered with NOT_CONTROLLER.
class ActiveController {
public:
  /// `committed` follows the member's log.
  ActiveController(const ControllerOptions& options, quorum::Member& member, quorum::World& world,
                   metadata::ImageBuilder& committed);
  ActiveController(const ActiveController&) = delete;
  ~ActiveController();

  LeaderEpoch epoch() const { return epoch_; }

  /// Not those that the quorum itself answers.
  void take(AnyControllerRequest call);
  /// Does what can be done by now. Gives the time of the next call, or an error that ends the node.
  Result<int64_t> poll();

private:
  Status become_active();
  Status run_periodic_tasks();
  void note_heartbeat(const protocol::BrokerHeartbeatRequest& heartbeat);
  template <class Request> void handle(ControllerRequest<Request> call);
  template <class Request>
  Decision<typename Request::Response> decide_for(const std::optional<Caller>& caller,
                                                  const Request& request);
  DecisionContext situation() const;
  /// All of the records, or none.
  Status write(Records records, quorum::WhenFull when_full = quorum::WhenFull::fail);

  const ControllerOptions& options_;
  quorum::Member& member_;
  quorum::World& world_;
  metadata::ImageBuilder& committed_;
  const security::Authorizer authorizer_;
  security::QuotaMeters mutations_;
  const LeaderEpoch epoch_;
  const int64_t session_timeout_ms_;
  const int64_t election_interval_ms_;

  bool is_active_ = false;
  BrokerHeartbeats sessions_;
  std::deque<AnyControllerRequest> waiting_;
  /// Gives the answer to the last decision, or an error in its place.
  Callback<void(const Status&)> answer_;
  std::optional<Error> failure_;
  int64_t last_session_check_ms_ = 0;
  int64_t next_balancing_ms_ = 0;
  bool may_elect_uncleanly_ = true;
  UncleanRecoveries recoveries_;
  /// When to look at those next. It is 0 after anything that may begin or end one.
  int64_t next_recovery_ms_ = 0;
};

Error not_controller();

} // namespace beck::controller
