#pragma once

#include "protocol/api/describe_quorum.h"
#include "quorum/metadata_log.h"
#include "quorum/progress.h"
#include "quorum/quorum_state.h"

#include <set>

namespace beck::quorum {

/// The settings controller.quorum.*, with Kafka's defaults.
struct Tuning {
  int64_t election_timeout_ms = 1000;
  int64_t election_backoff_max_ms = 1000;
  int64_t fetch_timeout_ms = 2000;
  int64_t request_timeout_ms = 2000;
  int64_t retry_backoff_ms = 20;
  int32_t fetch_max_bytes = mebibyte;
  int32_t snapshot_max_bytes = mebibyte;
  bool joins_by_itself = false;
};

struct MemberOptions {
  std::string cluster_id;
  ReplicaKey self;
  /// With `cache` it never votes.
  Keeping keeping = Keeping::voter;
  /// The one on which it reaches the others.
  std::string listener_name;
  /// Its own. Without any it keeps those that the voters' record gives it.
  Endpoints endpoints;
  /// They count until the log names voters.
  Voters static_voters;
  /// Where to look for a leader, besides at the voters.
  std::vector<Address> bootstrap;
  Tuning tuning;
  SnapshotLimits snapshots;
};

/// One node's part in KRaft (KIP-595, -630, -853 and -996): as a voter, which may come to lead, or
/// as an observer. It belongs to one thread, which may wait for the disk. Whoever calls a method
/// that is not const calls poll() afterwards.
///
/// An epoch, a vote and a voter's records are synced before any message tells of them.
class Member {
public:
  struct Leader {
    NodeId id;
    /// Nothing for this node.
    std::optional<Address> address;

    bool operator==(const Leader&) const = default;
  };

  Member(MemberOptions options, storage::DataDirectory& directory, Replica& replica, World& world);

  /// Reads the files. The only voter applies all of its log, and any other its latest snapshot.
  Status open();
  /// Until now it has neither written nor sent anything.
  void start();
  /// Does what is due. Gives the time of the next poll, or the error that has ended this member.
  Result<int64_t> poll();
  /// ApiVersions is for whoever knows the APIs to answer.
  void handle(AnyExchange exchange);

  /// A leader resigns, and nobody stands for election any more.
  void leave();
  /// Whether the other voters know of that, as far as they can be told.
  bool has_left() const { return role_ != Role::resigned || unnotified_.empty(); }
  Result<bool> close() { return failure_ ? Result<bool>(*failure_) : log_.close(); }

  const MetadataLog& log() const { return log_; }
  const Voters& voters() const;
  /// This node as the voters' record should have it.
  Voter own_entry() const;
  LeaderEpoch epoch() const { return state_.epoch; }
  /// Unset unless this node leads, or has just fetched from the one that does.
  Leader leader() const;
  bool leads() const { return role_ == Role::leader; }
  bool is_only_voter() const;
  /// Whether a node has taken this only voter for one of another quorum, with the same cluster id.
  bool has_rival() const { return has_rival_; }

  // For the leader.

  /// Writes and syncs the values as one batch, at the log's end. With no other voter that commits
  /// them, and a failure to write is not the end of this member.
  Status append(std::span<const Bytes> values, WhenFull when_full);
  protocol::DescribeQuorumResponse describe() const;
  /// From static voters to a dynamic quorum.
  Status check_upgrade() const;
  Status upgrade();

private:
  enum class Role : uint8_t { unattached, prospective, candidate, leader, resigned, follower };

  /// The way to one address, which has one request under way at most.
  struct Line {
    bool is_busy = false;
    int64_t free_at_ms = 0;
    int failures = 0;
  };
  struct WaitingFetch {
    Exchange<protocol::FetchRequest> exchange;
    Offset known_high_watermark;
    int64_t deadline_ms = 0;
  };
  struct VoterChange {
    uint64_t number = 0;
    /// Where its record ends, once there is one.
    Offset end;
    int64_t deadline_ms = 0;
    Callback<void(const Status&)> done;
    /// The voters to be, until a majority of them has been heard from since `proposed_ms`.
    std::optional<Voters> proposed;
    int64_t proposed_ms = 0;
    bool answers_when_committed = true;
  };
  /// What lasts for as long as this node leads an epoch.
  struct Reign {
    Offset start;
    Progress progress;
    std::vector<WaitingFetch> fetches;
    std::optional<VoterChange> change;
    /// At kraft.version 0, what the voters have said of themselves.
    Voters introductions;
  };
  struct PartialSnapshot {
    storage::EpochOffset id;
    Bytes contents;
  };

  // member.cpp
  void note(const Status& outcome);
  Status step();
  Status on_deadline();
  bool is_due(int64_t at_ms);
  bool is_free(const Address& address);
  template <class Request, class Handle>
  void ask(const Address& address, Request request, Handle handle);
  Status store(const QuorumState& state);
  void enter(Role role, int64_t deadline_ms);
  void detach();
  void follow(const Address& leader);
  Status learn(LeaderEpoch epoch, NodeId leader, const std::optional<Address>& told);
  bool may_stand() const;
  int64_t election_deadline_ms();
  int64_t turn_to_stand_ms();
  std::optional<Address> address_of(NodeId voter) const;
  std::optional<Address> leader_address_on(std::string_view listener) const;
  Status check_cluster(const std::optional<std::string>& cluster_id) const;
  ErrorCode check_leads(LeaderEpoch epoch) const;

  // member_elections.cpp
  bool is_mistaken(NodeId sender, const ReplicaKey& meant);
  Status sound_out();
  Status count_votes();
  void ask_for_votes();
  Status on_vote(NodeId voter, const Address& asked, const Result<protocol::VoteResponse>& answer);
  Result<bool> weigh(const protocol::VoteRequest::PartitionData& bid);
  template <class Request, class Response> Result<Response> hear(const Request& news);
  void expect_election(const protocol::EndQuorumEpochRequest::PartitionData& news);
  template <class Response> Status on_verdict(const Result<Response>& answer);
  void announce_reign();
  void resign();
  void announce_resignation();
  void serve(Exchange<protocol::VoteRequest> exchange);
  void serve(Exchange<protocol::BeginQuorumEpochRequest> exchange);
  void serve(Exchange<protocol::EndQuorumEpochRequest> exchange);

  // member_leading.cpp
  Reign& reign();
  const Reign& reign() const;
  Status take_office();
  void lead();
  void end_reign();
  Offset high_watermark() const;
  Status append_batch(Buffer batch, WhenFull when_full);
  Status advance_high_watermark();
  void answer_fetches();
  void answer(const Exchange<protocol::FetchRequest>& exchange, ErrorCode code);
  void serve(Exchange<protocol::FetchRequest> exchange);
  void serve(Exchange<protocol::FetchSnapshotRequest> exchange);

  // member_following.cpp
  void look_for_leader();
  void fetch_from(const Address& address);
  Status on_fetched(const Address& asked, const Result<protocol::FetchResponse>& answer);
  Status copy(const protocol::FetchResponse::PartitionData& answer);
  void fetch_snapshot(const Address& leader, const PartialSnapshot& snapshot);
  Status on_snapshot_part(const Address& asked,
                          const Result<protocol::FetchSnapshotResponse>& answer);
  void note_leader_lives(const Address& leader);
  void note_trouble(const Error& trouble);

  // member_voter_changes.cpp
  Status check_voters_may_change(bool needs_records) const;
  Status write_voters(const Voters& voters);
  Result<Voter> admit(const protocol::AddRaftVoterRequest& request,
                      const Result<protocol::ApiVersionsResponse>& versions) const;
  void propose_voters(Voters proposed);
  void write_proposed_voters(VoterChange& change);
  Status update_voter(const protocol::UpdateRaftVoterRequest& request);
  void finish_voter_change(const Status& outcome);
  void watch_voter_change();
  bool mend_own_entry(const Address& leader);
  void serve(Exchange<protocol::AddRaftVoterRequest> exchange);
  void serve(Exchange<protocol::RemoveRaftVoterRequest> exchange);
  void serve(Exchange<protocol::UpdateRaftVoterRequest> exchange);

  MemberOptions options_;
  const Tuning& tuning_ = options_.tuning;
  World& world_;
  MetadataLog log_;
  std::optional<Error> failure_;
  bool has_rival_ = false;
  int64_t next_mistake_warning_ms_ = 0;

  QuorumState state_;
  Role role_ = Role::unattached;
  /// Counts the changes of role. An answer to a request from an earlier turn is not acted on.
  uint64_t turn_ = 0;
  /// When the role ends, unless something happens first.
  int64_t deadline_ms_ = INT64_MAX;
  int64_t next_poll_ms_ = INT64_MAX;
  std::map<Address, Line> lines_;
  bool is_leaving_ = false;

  std::optional<Address> leader_address_;
  /// While it does, a follower grants no pre-vote.
  bool leader_lives_ = false;
  std::optional<PartialSnapshot> partial_snapshot_;
  int64_t next_mending_ms_ = 0;
  int64_t last_heard_ms_ = 0;
  int64_t next_warning_ms_ = 0;
  std::optional<Address> reported_leader_;

  std::set<NodeId> granted_;
  std::set<NodeId> refused_;
  std::optional<Reign> reign_;
  uint64_t voter_changes_ = 0;
  std::vector<ReplicaKey> successors_;
  std::set<NodeId> unnotified_;
};

/// `handle` takes the Result and returns a Status. Unless it resets the line, that backs off.
template <class Request, class Handle>
void Member::ask(const Address& address, Request request, Handle handle) {
  lines_[address].is_busy = true;
  auto done = [this, address, turn = turn_,
               handle = std::move(handle)](const Result<typename Request::Response>& answer) {
    if (turn != turn_ || failure_) {
      return;
    }
    constexpr int max_doublings = 3;
    Line& line = lines_[address];
    line = {false, world_.steady_ms() + (tuning_.retry_backoff_ms << line.failures),
            std::min(line.failures + 1, max_doublings)};
    note(handle(answer));
  };
  world_.send(address, Exchange<Request>{std::move(request), std::move(done)});
}

} // namespace beck::quorum
