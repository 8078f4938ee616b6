#pragma once

#include "quorum/member.h"

namespace beck::quorum {

/// Looks for a second quorum among the bootstrap servers, which is what formatting more than one
/// node with --standalone gives. The only voter of a quorum has no other cause to talk to anyone,
/// so this asks each of them whether it leads too. It asks as a consumer would, which changes
/// nothing there. It belongs to the member's thread, and is polled as the member is.
class OtherLeaderSearch {
public:
  struct OtherLeader {
    NodeId leader;
    Address address;
    /// For how long it has been seen to lead, without a break.
    int64_t seen_for_ms = 0;
    /// Whether it has this cluster's id, and a log that is known to have begun before this node's.
    bool is_older = false;
  };

  /// All three outlive this.
  OtherLeaderSearch(const MemberOptions& options, const Member& member, World& world)
      : options_(options), member_(member), world_(world) {}

  /// Sends what is due, and gives the time of the next poll.
  int64_t poll();
  /// Those that led when they were last asked.
  std::vector<OtherLeader> rivals() const;

private:
  struct Server {
    /// The epoch that it was last in.
    LeaderEpoch epoch{0};
    /// It has another cluster id, and so is asked with none.
    bool is_foreign = false;
    int64_t next_question_ms = 0;
    /// Since when it has led that epoch.
    std::optional<int64_t> leading_since_ms;
    std::optional<OtherLeader> rival;
  };

  void ask(const Address& address, Server& server);
  void on_answer(const Address& address, int64_t asked_ms,
                 const Result<protocol::FetchResponse>& answer);
  bool began_earlier(ByteView first_batches) const;

  const MemberOptions& options_;
  const Member& member_;
  World& world_;
  std::map<Address, Server> servers_;
};

} // namespace beck::quorum
