#pragma once

#include "quorum/peers.h"

namespace beck::quorum {

/// A follower's part in voter changes (KIP-853). A voter has the leader update its endpoints and
/// its levels of kraft.version. With controller.quorum.auto.join.enable, a controller that is no
/// voter has the leader remove its former disk and then add it. It lasts as long as its Follower.
class VoterRegistration {
public:
  VoterRegistration(const MemberState& state, Peers& peers) : state_(state), peers_(peers) {}

  /// Returns whether it has sent a request. It sends none unless the follower `is_fetching_log`
  /// from a leader that answers.
  bool send_if_due(const Address& leader, bool is_fetching_log);

private:
  const MemberState& state_;
  Peers& peers_;
  int64_t next_request_ms_ = 0;
};

} // namespace beck::quorum
