#pragma once

#include "coordinator/group/group_limits.h"
#include "coordinator/group/group_records.h"
#include "protocol/api/describe_groups.h"
#include "protocol/api/heartbeat.h"
#include "protocol/api/join_group.h"
#include "protocol/api/leave_group.h"
#include "protocol/api/sync_group.h"

#include <set>

namespace beck::coordinator {

/// A JoinGroup request, and what its connection adds.
struct JoinContext {
  protocol::JoinGroupRequest request;
  protocol::Version version = 0;
  std::string client_id;
  std::string client_host;
};

/// The members of a group that rebalances with JoinGroup and SyncGroup.
///
///     empty → preparing (members join) → completing (the leader assigns) → stable → preparing …
///
/// Only the two resting states are durable: apply() sets them from a record. A rebalance under way
/// is soft state, which the members start again if the coordinator moves.
class ClassicGroup {
public:
  enum class State : uint8_t { empty, preparing, completing, stable };

  /// `limits` outlives the group. Its timer has the group's id as its key.
  ClassicGroup(std::string id, const GroupLimits& limits) : id_(std::move(id)), limits_(limits) {}

  State state() const { return state_; }
  std::string_view state_name() const;
  /// Empty for a group that only stores offsets.
  const std::string& protocol_type() const { return protocol_type_; }
  /// When it last came to rest, or -1.
  int64_t state_timestamp_ms() const { return state_timestamp_ms_; }
  bool is_unused() const { return state_ == State::empty && pending_members_.empty(); }
  /// The topics that the members consume; nothing if they are not consumers or it cannot be told.
  std::optional<std::set<std::string>> subscribed_topics() const;
  protocol::DescribeGroupsResponse::DescribedGroup describe() const;

  protocol::GroupMetadataValue to_value(int64_t wall_ms) const;
  const std::vector<protocol::JoinGroupRequest::Protocol>&
  protocols_of(const std::string& member_id) const {
    return members_.at(member_id).protocols;
  }

  void apply(const protocol::GroupMetadataValue& value);
  /// Before the group changes its protocol: tells those who wait to join again.
  void abandon_rebalance(Effects& effects);
  /// After recovery: gives every member a full session to show itself.
  void resume(Effects& effects);
  /// Fails the JoinGroup and SyncGroup requests that wait.
  void fail_waiting(const Error& error);
  void on_timer(Effects& effects);
  /// Starts a rebalance, or moves on the one that is gathering members.
  void rebalance(Effects& effects);

  void join(const JoinContext& join_context, Responder<protocol::JoinGroupResponse> responder,
            Effects& effects);
  void sync(const protocol::SyncGroupRequest& request,
            Responder<protocol::SyncGroupResponse> responder, Effects& effects);
  ErrorCode heartbeat(const protocol::HeartbeatRequest& request, Effects& effects);
  std::vector<protocol::LeaveGroupResponse::MemberResponse>
  leave(const std::vector<protocol::LeaveGroupRequest::MemberIdentity>& leavers, Effects& effects);
  /// Whether this sender may commit offsets now. A commit counts as a heartbeat.
  ErrorCode validate_offset_commit(const protocol::HeartbeatRequest& sender, Effects& effects);

private:
  using Protocols = std::vector<protocol::JoinGroupRequest::Protocol>;
  using InstanceId = std::optional<std::string>;

  struct Member {
    std::string id;
    InstanceId instance_id;
    std::string client_id;
    std::string client_host;
    int32_t rebalance_timeout_ms = 0;
    int32_t session_timeout_ms = 0;
    /// In its order of preference. The metadata is opaque.
    Protocols protocols;
    Bytes assignment;

    Responder<protocol::JoinGroupResponse> joining;
    Responder<protocol::SyncGroupResponse> syncing;
    int64_t deadline_ms = 0;
    /// It has not yet been part of a generation.
    bool is_new = false;
    bool is_pending_sync = false;

    const Bytes* metadata_for(std::string_view protocol_name) const;
    /// One that waits for the coordinator cannot send heartbeats.
    bool can_expire() const { return is_new || (!joining && !syncing); }
  };

  // classic_group.cpp
  ErrorCode check_member(const std::string& member_id, const InstanceId& instance_id) const;
  ErrorCode check_sender(const protocol::HeartbeatRequest& sender) const;
  void keep_alive(Member& member, Effects& effects);
  void set_deadline(int64_t& deadline_ms, int64_t delay_ms, Effects& effects);
  void remove_member(const std::string& member_id, Effects& effects);
  void remove_members_if(bool (*is_removed)(const Member&), Effects& effects);
  ErrorCode leave_one(const protocol::LeaveGroupRequest::MemberIdentity& leaver, Effects& effects);

  // classic_join.cpp
  bool has_room_for(const std::string& member_id) const;
  bool shares_a_protocol(const protocol::JoinGroupRequest& request) const;
  bool is_supported_by_all(std::string_view protocol_name) const;
  void join_unknown(const JoinContext& join_context,
                    Responder<protocol::JoinGroupResponse> responder, Effects& effects);
  void join_known(const JoinContext& join_context, Responder<protocol::JoinGroupResponse> responder,
                  Effects& effects);
  void add_member(const std::string& member_id, const JoinContext& join_context,
                  Responder<protocol::JoinGroupResponse> responder, Effects& effects);
  void replace_static_member(const std::string& old_id, const std::string& new_id,
                             const JoinContext& join_context,
                             Responder<protocol::JoinGroupResponse> responder, Effects& effects);
  static void park(Member& member, const JoinContext& join_context,
                   Responder<protocol::JoinGroupResponse> responder, Effects& effects);
  protocol::JoinGroupResponse join_response(const Member& member) const;

  // classic_rebalance.cpp

  void complete_join_if_all_joined(Effects& effects);
  void complete_join(Effects& effects);
  void on_phase_timeout(Effects& effects);
  void assign(const protocol::SyncGroupRequest& request, Effects& effects);
  std::string choose_protocol() const;
  int64_t rebalance_timeout_ms() const;

  const std::string id_;
  const GroupLimits& limits_;
  State state_ = State::empty;
  int32_t generation_ = 0;
  std::string protocol_type_;
  std::optional<std::string> protocol_;
  std::string leader_;
  int64_t state_timestamp_ms_ = -1;
  std::map<std::string, Member> members_;
  std::map<std::string, std::string> member_by_instance_;
  /// Ids handed out with MEMBER_ID_REQUIRED, and by when each must be used (KIP-394).
  std::map<std::string, int64_t> pending_members_;

  /// By when members must have joined or, after that, synced.
  int64_t phase_deadline_ms_ = INT64_MAX;
  /// Set during a first rebalance, which waits for more members up to this time (KIP-134).
  std::optional<int64_t> initial_delay_until_ms_;
  bool new_member_added_ = false;
};

/// An answer to JoinGroup that is only an error.
protocol::JoinGroupResponse join_refusal(ErrorCode code, std::string member_id);

} // namespace beck::coordinator
