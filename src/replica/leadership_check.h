#pragma once

#include "base/callback.h"
#include "replica/isr_tracker.h"

namespace beck::replica {

/// Finds out whether this broker still led a partition at some moment after a given one, as Raft
/// does for a linearizable read. Either every replica in the ISR fetches again, or the controller
/// accepts an AlterPartition. It is part of a Partition, under whose lock it is used. Times are on
/// the steady clock.
class LeadershipCheck {
public:
  using Done = Callback<void(Status)>;

  /// Drops the `done` of an earlier check that is still pending.
  void begin(int64_t now_ns, Done done) {
    began_ns_ = now_ns;
    done_ = std::move(done);
  }
  bool is_pending() const { return static_cast<bool>(done_); }
  /// Ends the pending check. The result is to be called outside the lock.
  Done take() { return std::exchange(done_, {}); }

  /// Whether a follower's fetch is too old to count, and so is to be answered at once.
  bool needs_later_fetch(int64_t sent_after_ns) const {
    return is_pending() && sent_after_ns <= began_ns_;
  }
  void note_proposal(int64_t now_ns) { proposed_ns_ = now_ns; }
  void note_proposal_accepted() { accepted_proposal_ns_ = proposed_ns_; }

  /// The next leader is in the ISR, and no longer fetches from this one. While the ISR is below
  /// min.insync.replicas, it may be an eligible leader replica (ELR, KIP-966), of which only the
  /// controller knows.
  bool has_passed(const IsrTracker& isr, bool has_min_isr) const {
    return accepted_proposal_ns_ > began_ns_ || (has_min_isr && isr.is_followed_since(began_ns_));
  }

private:
  int64_t began_ns_ = 0;
  Done done_;
  /// When the last proposal was made, and the last that the controller has accepted.
  int64_t proposed_ns_ = 0;
  int64_t accepted_proposal_ns_ = 0;
};

} // namespace beck::replica
