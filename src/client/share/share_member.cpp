#include "client/share/share_member.h"

#include "base/clock.h"
#include "client/group/group_protocol.h"

namespace beck::client {

using protocol::ShareGroupHeartbeatRequest;
using protocol::ShareGroupHeartbeatResponse;

ShareMember::ShareMember(Cluster& cluster, std::string group, std::vector<std::string> topics,
                         Events events)
    : cluster_(cluster), group_(std::move(group)), topics_(std::move(topics)),
      events_(std::move(events)), backoff_(cluster.retry_backoff()), timer_(cluster.loop()) {}

void ShareMember::join() {
  waiting_since_ms_ = steady_clock_ms();
  advance();
}

void ShareMember::advance() {
  if (is_leaving_) {
    return;
  }
  if (coordinator_ == nullptr) {
    cluster_.find_coordinator(group_, lifetime_.guard([this](const Result<NodeId>& found) {
      if (!found) {
        on_failure(found.error());
        return;
      }
      coordinator_ = cluster_.connection_to(*found, ConnectionKind::group);
      advance();
    }));
    return;
  }
  auto on_response = [this](const Result<ShareGroupHeartbeatResponse>& response) {
    if (!response) {
      on_failure(response.error());
    } else if (response->error_code != ErrorCode::none) {
      on_failure(
          broker_error(response->error_code, "the coordinator refused", response->error_message));
    } else {
      on_heartbeat(*response);
    }
  };
  // A heartbeat that names its topics is always told its partitions, so no answer can be missed.
  coordinator_->send(ShareGroupHeartbeatRequest{group_, id_, epoch_, std::nullopt, topics_},
                     lifetime_.guard(on_response));
}

void ShareMember::on_heartbeat(const ShareGroupHeartbeatResponse& response) {
  health_ = {};
  backoff_.reset();
  epoch_ = response.member_epoch;
  const int64_t now_ms = steady_clock_ms();
  if (!assignment_.empty()) {
    waiting_since_ms_ = now_ms;
  }
  if (response.assignment) {
    assignment_ = ids_in(*response.assignment);
  }
  const int64_t interval_ms = response.heartbeat_interval_ms;
  timer_.start(assignment_.empty() ? early_heartbeat_ms(interval_ms, now_ms - waiting_since_ms_)
                                   : interval_ms,
               [this] { advance(); });
  events_.on_assigned();
}

void ShareMember::on_failure(const Error& cause) {
  if (is_leaving_) {
    return;
  }
  health_ = cause.within(fmt::format("cannot {} share group '{}'",
                                     epoch_ == member_epoch::join ? "join" : "stay in", group_));
  const auto reaction = GroupProtocol::usual_reaction(cause.code);
  // After a pause longer than its session, the group itself may have been deleted.
  if (cause.code == ErrorCode::unknown_member_id || cause.code == ErrorCode::fenced_member_epoch ||
      (cause.code == ErrorCode::group_id_not_found && epoch_ != member_epoch::join)) {
    epoch_ = member_epoch::join;
    assignment_.clear();
    waiting_since_ms_ = steady_clock_ms();
  } else if (reaction == GroupProtocol::ErrorAction::give_up) {
    events_.on_error(health_.error());
    return;
  } else if (reaction == GroupProtocol::ErrorAction::find_coordinator) {
    coordinator_ = nullptr;
  }
  timer_.start(backoff_.next_ms(), [this] { advance(); });
}

void ShareMember::fetch_offsets(Done<ShareOffsets> done) {
  using Request = protocol::DescribeShareGroupOffsetsRequest;
  auto on_response =
      lifetime_.guard([this, done = std::move(done)](const Result<Request::Response>& response) {
        done(response ? share_offsets_in(*response, group_) : response.error());
      });
  if (coordinator_ != nullptr) {
    coordinator_->send(Request{{{group_, std::nullopt}}}, std::move(on_response));
    return;
  }
  cluster_.loop().post([group = group_, on_response = std::move(on_response)]() mutable {
    on_response(failure("the coordinator of share group '{}' has not been found", group));
  });
}

void ShareMember::leave(Task done) {
  is_leaving_ = true;
  if (coordinator_ == nullptr) {
    cluster_.loop().post(lifetime_.guard(std::move(done)));
    return;
  }
  coordinator_->send(ShareGroupHeartbeatRequest{group_, id_, member_epoch::leave},
                     lifetime_.guard([done = std::move(done)](const auto&) { done(); }));
}

} // namespace beck::client
