#pragma once

#include "quorum/peers.h"

namespace beck::quorum {

/// The role of a member that follows no leader. It looks for one by fetching from the bootstrap
/// servers and the voters in turn. At its deadline a voter becomes Prospective.
class Unattached {
public:
  Unattached(MemberState& state, Peers& peers, int64_t deadline_ms)
      : state_(state), peers_(peers), deadline_ms_(deadline_ms) {}

  int64_t deadline_ms() const { return deadline_ms_; }
  Step poll();

private:
  Step on_fetch_response(const Address& asked, const Result<protocol::FetchResponse>& response);

  MemberState& state_;
  Peers& peers_;
  const int64_t deadline_ms_;
};

} // namespace beck::quorum
