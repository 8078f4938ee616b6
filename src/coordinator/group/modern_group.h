#pragma once

#include "coordinator/group/assigned_group.h"
#include "coordinator/group/assignors.h"
#include "coordinator/group/modern_records.h"
#include "protocol/api/consumer_group_describe.h"

namespace beck::coordinator {

/// What consumer groups and share groups have in common: members subscribe to topics, and are
/// assigned partitions.
class ModernGroup : public AssignedGroup {
public:
  struct Member {
    MemberMetadata profile;
    PartitionSet target;
    CurrentAssignment current;
    int64_t session_deadline_ms = INT64_MAX;
    /// By when it must have given partitions up or, with the classic protocol, joined or synced.
    int64_t rebalance_deadline_ms = INT64_MAX;
  };
  using Members = std::map<std::string, Member>;

  ModernGroup(GroupKind kind, std::string id) : AssignedGroup(std::move(id)), kind_(kind) {}

  std::string_view kind_name() const override {
    return kind_ == GroupKind::share ? "share" : "consumer";
  }
  bool is_empty() const override { return members_.empty(); }
  /// By name or by pattern.
  std::set<std::string> subscribed_topics() const override;

  /// Any change but the tombstone of the group's epoch, which ends the group.
  virtual void apply(ModernChange change);
  std::vector<Record> tombstones() const override;
  void resume(Effects& effects) override;
  void on_timer(Effects& effects) override;

protected:
  template <class Part> void write(const std::string& subject, Part part, Effects& effects) {
    write_change({kind_, id_, subject, std::optional<Part>(std::move(part))}, effects);
  }
  template <class Part> void erase(const std::string& subject, Effects& effects) {
    write_change({kind_, id_, subject, std::optional<Part>()}, effects);
  }

  const config::GroupConfig::MemberLimits& limits(const Effects& effects) const override;
  /// Stores a member's profile, and takes steps 1 and 2. Returns whether its subscription changed.
  bool admit(const std::string& member_id, MemberMetadata profile, Effects& effects);
  /// Step 1, which `is_due` forces.
  void raise_epoch(bool is_due, Effects& effects);
  /// As in Kafka, a pattern matches what the last member to send a heartbeat may describe.
  void match_as(const RequestOrigin& sender);
  void remove_member(const std::string& member_id, Effects& effects);
  void keep_alive(Member& member, Effects& effects);
  /// Its target, less the topics that it has dropped since that was computed.
  PartitionSet effective_target_of(const Member& member, const metadata::ClusterImage& image) const;
  std::set<Uuid> topics_of(const Member& member, const metadata::ClusterImage& image) const;
  int64_t hash_topics(const metadata::ClusterImage& image) const;
  /// Has the next heartbeat look at the topics again.
  void forget_image() { seen_image_ = Offset(); }

  /// The partitions of a topic that may be assigned.
  virtual std::vector<int32_t> assignable(const metadata::Topic& topic) const = 0;
  virtual void run_assignor(const Assignable& topics, std::span<Subscriber> members,
                            const Effects& effects) const = 0;

  const GroupKind kind_;
  GroupEpoch epoch_;
  Members members_;
  std::map<std::string, std::string> member_by_instance_;

private:
  void write_change(ModernChange change, Effects& effects);
  /// Adds a profile to the tallies below, or with -1 takes it out.
  void count(const std::string& member_id, const MemberMetadata& profile, int step);
  /// Returns whether any pattern's topics changed.
  bool match_patterns(Effects& effects);
  void assign_if_due(Effects& effects);

  std::map<std::string, int> topic_counts_;
  std::map<std::string, int> pattern_counts_;
  std::map<std::string, PatternMatches> matches_;
  Offset seen_image_;
  /// Unset from a load until the first heartbeat, when the stored matches stand.
  std::optional<security::Access> matcher_;
};

/// Fails with INVALID_REGULAR_EXPRESSION.
Status check_pattern(const std::string& pattern);
/// Fails with INVALID_REQUEST if they are too many to store.
Status check_topic_names(const std::optional<std::vector<std::string>>& names);

/// For describing a group. It leaves out topics that no longer exist.
protocol::ConsumerGroupDescribeResponse::Assignment with_names(const PartitionSet& partitions,
                                                               const metadata::ClusterImage& image);

} // namespace beck::coordinator
