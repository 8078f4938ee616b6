#pragma once

#include "coordinator/group/assigned_group.h"
#include "coordinator/streams/streams_records.h"
#include "coordinator/streams/topology.h"
#include "protocol/api/streams_group_describe.h"

namespace beck::coordinator {

/// The threads of a Kafka Streams application (KIP-1071). They share one topology, whose tasks the
/// broker assigns once all of its topics exist.
///
/// A task becomes active on a member only once the last has confirmed giving it up, or is gone.
/// Nor does a process ever have a task twice, since its threads share a directory of state.
class StreamsGroup final : public AssignedGroup {
public:
  using Heartbeat = protocol::StreamsGroupHeartbeatRequest;
  using Answer = protocol::StreamsGroupHeartbeatResponse;
  using Description = protocol::StreamsGroupDescribeResponse::DescribedGroup;

  struct Outcome {
    Answer answer;
    /// For the caller to create.
    std::vector<protocol::CreateTopicsRequest::CreatableTopic> missing_topics;
  };

  using AssignedGroup::AssignedGroup;

  // streams_group.cpp
  std::string_view kind_name() const override { return "streams"; }
  std::string_view state_name() const override;
  bool is_empty() const override { return members_.empty(); }
  std::set<std::string> subscribed_topics() const override;
  /// Any change but the tombstone of the group's epoch, which ends the group.
  void apply(StreamsChange change);
  std::vector<Record> tombstones() const override;
  void resume(Effects& effects) override;
  void on_timer(Effects& effects) override;
  ErrorCode validate_offset_commit(const protocol::OffsetCommitRequest& request,
                                   protocol::Version version) const override;
  ErrorCode validate_offset_fetch(const std::optional<std::string>& member_id,
                                  int32_t epoch) const override;

  // streams_heartbeat.cpp
  /// What can be checked of a heartbeat without the group.
  static Status check(const Heartbeat& request);
  /// It changes nothing if it fails.
  Result<Outcome> heartbeat(const Heartbeat& request, const RequestOrigin& sender,
                            Effects& effects);

  // streams_description.cpp
  Description describe() const;

private:
  struct Member {
    StreamsMemberMetadata profile;
    AssignedTasks target;
    CurrentTasks current;
    int64_t session_deadline_ms = INT64_MAX;
    int64_t rebalance_deadline_ms = INT64_MAX;
  };

  /// The topology on the cluster as it was at `image_offset`.
  struct ConfiguredTopology {
    TopologyLayout layout;
    int64_t topics_hash = 0;
    Offset image_offset;
  };

  template <class Part> void write(const std::string& member_id, Part part, Effects& effects) {
    write_change({id_, member_id, std::optional<Part>(std::move(part))}, effects);
  }

  // streams_group.cpp
  const config::GroupConfig::MemberLimits& limits(const Effects& effects) const override;
  void write_change(StreamsChange change, Effects& effects);
  /// Adds a member to the tallies below, or with -1 takes it out.
  void count(const Member& member, int step);
  /// Takes step 1 too.
  void remove_member(const std::string& member_id, Effects& effects);
  /// Step 2. Returns why it is put off, if it is.
  std::optional<Condition> assign_if_due(Effects& effects);
  /// Step 3.
  void reconcile(const std::string& member_id, const CurrentTasks::Owned& owned, Effects& effects);
  CurrentTasks next_assignment(const Member& member, const CurrentTasks::Owned& owned) const;

  // streams_heartbeat.cpp
  Status configure_topology(const Topology& topology, const metadata::ClusterImage& image);
  /// Returns what the member says that it has.
  Result<CurrentTasks::Owned> validate_heartbeat(const Heartbeat& request, const Effects& effects);
  /// Stores a member's profile, and takes step 1.
  void admit(const Heartbeat& request, const RequestOrigin& sender, Effects& effects);
  std::vector<Condition> conditions_of(const Member& member, std::optional<Condition> delay) const;

  // streams_description.cpp
  std::vector<Answer::EndpointToPartitions> endpoints(const metadata::ClusterImage& image) const;

  StreamsEpoch epoch_{.epoch = 1};
  std::optional<Topology> topology_;
  std::map<std::string, Member> members_;
  /// The tasks that somebody has as active, or has yet to give up as such.
  std::map<TaskId, int> running_;
  /// The tasks that each process has in any role, or has yet to give up.
  std::map<std::pair<std::string, TaskId>, int> open_;
  /// The subtopology that reads each topic.
  std::map<std::string, std::string> readers_;

  // As in Kafka, these are not in the log.
  std::optional<ConfiguredTopology> configured_topology_;
  /// While the first members gather.
  std::optional<int64_t> delayed_until_ms_;
  std::optional<std::string> shutdown_asked_by_;
  /// Changes with the tasks of any member that has an endpoint.
  int32_t endpoints_epoch_ = 0;
};

} // namespace beck::coordinator
