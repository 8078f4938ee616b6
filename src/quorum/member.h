#pragma once

#include "protocol/api/describe_quorum.h"
#include "quorum/election_handlers.h"

namespace beck::quorum {

class Leader;

/// One node's part in KRaft (KIP-595, -630, -853 and -996): as a voter, which may come to lead, or
/// as an observer. This is the only class of the protocol that the controller sees; roles.h is
/// where to read on. It belongs to one thread, which may wait for the disk. Whoever calls a method
/// that is not const calls poll() afterwards.
///
/// An epoch, a vote and a voter's records are fsynced before any message tells of them.
class Member {
public:
  struct KnownLeader {
    NodeId id;
    /// Nothing for this node.
    std::optional<Address> address;

    bool operator==(const KnownLeader&) const = default;
  };

  Member(MemberOptions options, storage::DataDirectory& directory, StateMachine& state_machine,
         World& world);
  ~Member();

  /// Reads the files. The only voter applies all of its log, and any other its latest snapshot.
  Status open() { return state_.open(); }
  /// Until now it has neither written nor sent anything.
  void start();
  /// Does what is due. Gives the time of the next poll, or the error that has ended this member.
  Result<int64_t> poll();
  /// ApiVersions is for whoever knows the APIs to answer.
  void handle(AnyRaftRequest call);

  /// A leader resigns, and the member never stands for election again.
  void leave();
  /// Whether the other voters know of that, as far as they can be told.
  bool has_left() const;
  /// False if the log will need recovery.
  Result<bool> close();

  const MetadataLog& log() const { return state_.log(); }
  const Voters& voters() const { return state_.voters(); }
  /// This node as the voters' record should have it.
  Voter own_entry() const { return state_.own_entry(); }
  LeaderEpoch epoch() const { return state_.epoch(); }
  /// Unset unless this node leads, or has just fetched from the one that does.
  KnownLeader leader() const;
  bool leads() const;
  bool is_only_voter() const { return state_.is_only_voter(); }
  /// Whether a node has taken this only voter for one of another quorum, with the same cluster id.
  bool has_rival() const { return elections_.has_rival(); }

  // These are only for a member that leads.

  /// Writes and fsyncs the values as one batch, at the log's end. With no other voter that commits
  /// them, and a failure to write is not the end of this member.
  Status append(std::span<const Bytes> values, WhenFull when_full);
  protocol::DescribeQuorumResponse describe() const;
  /// From static voters to a dynamic quorum.
  Status check_upgrade() const;
  Status upgrade();

private:
  Leader& as_leader() const;

  MemberState state_;
  const std::unique_ptr<Roles> roles_;
  ElectionHandlers elections_;
};

} // namespace beck::quorum
