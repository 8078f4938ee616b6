#pragma once

#include "coordinator/group/assignors.h"
#include "coordinator/group/modern_records.h"
#include "protocol/api/consumer_group_describe.h"

namespace beck::coordinator {

/// Who sent a request, as its connection tells.
struct Sender {
  std::string client_id;
  std::string client_host;
};

/// What consumer groups and share groups have in common: the broker assigns, in three steps.
///
/// 1. A change of members, subscriptions or topics raises the group's epoch.
/// 2. The next heartbeat has the assignor compute every member's target for that epoch.
/// 3. Each member's own heartbeats bring it to its target, and then to that epoch.
///
/// All of that is durable; only deadlines are not. An operation checks its request first, and then
/// applies each record as it writes it. The group's timer has its id as its key.
class ModernGroup {
public:
  struct Member {
    Profile profile;
    PartitionSet target;
    Holding holding;
    int64_t session_deadline_ms = INT64_MAX;
    /// By when it must have given partitions up or, with the classic protocol, joined or synced.
    int64_t rebalance_deadline_ms = INT64_MAX;
  };
  using Members = std::map<std::string, Member>;

  ModernGroup(GroupKind kind, std::string id) : kind_(kind), id_(std::move(id)) {}
  virtual ~ModernGroup() = default;

  GroupKind kind() const { return kind_; }
  /// Both its type and its protocol type.
  std::string_view kind_name() const { return kind_ == GroupKind::share ? "share" : "consumer"; }
  virtual std::string_view state_name() const = 0;
  bool is_empty() const { return members_.empty(); }
  /// By name or by pattern.
  std::set<std::string> subscribed_topics() const;

  /// Any change but the tombstone of the group's epoch, which ends the group.
  virtual void apply(ModernChange change);
  /// Those that remove the whole group, in the order that Kafka can replay.
  std::vector<Record> tombstones() const;
  /// After recovery: gives every member its full time again.
  void resume(Effects& effects);
  void on_timer(Effects& effects);

protected:
  template <class Part> void write(const std::string& subject, Part part, Effects& effects) {
    write_change({kind_, id_, subject, std::optional<Part>(std::move(part))}, effects);
  }
  template <class Part> void erase(const std::string& subject, Effects& effects) {
    write_change({kind_, id_, subject, std::optional<Part>()}, effects);
  }

  const config::GroupConfig::Membership& limits(const Effects& effects) const;
  /// Fails with GROUP_MAX_SIZE_REACHED.
  Status check_room_for(const std::string& member_id, const Effects& effects) const;
  /// Stores a member's profile, and takes steps 1 and 2. Returns whether its subscription changed.
  bool admit(const std::string& member_id, Profile profile, Effects& effects);
  /// Step 1, which `is_due` forces.
  void raise_epoch(bool is_due, Effects& effects);
  void remove_member(const std::string& member_id, Effects& effects);
  void keep_alive(Member& member, Effects& effects);
  void set_deadline(int64_t& deadline_ms, int64_t delay_ms, Effects& effects) const;
  /// Its target, less the topics that it has dropped since that was computed.
  PartitionSet goal_of(const Member& member, const metadata::ClusterImage& image) const;
  std::set<Uuid> topics_of(const Member& member, const metadata::ClusterImage& image) const;
  int64_t hash_topics(const metadata::ClusterImage& image) const;
  /// Has the next heartbeat look at the topics again.
  void forget_image() { seen_image_ = Offset(); }

  /// The partitions of a topic that may be assigned.
  virtual std::vector<int32_t> assignable(const metadata::Topic& topic) const = 0;
  virtual void run_assignor(const Assignable& topics, std::span<Subscriber> members,
                            const Effects& effects) const = 0;

  const GroupKind kind_;
  const std::string id_;
  GroupEpoch epoch_;
  TargetEpoch target_epoch_;
  Members members_;
  std::map<std::string, std::string> member_by_instance_;

private:
  void write_change(ModernChange change, Effects& effects);
  /// Adds a profile to the tallies below, or with -1 takes it out.
  void count(const std::string& member_id, const Profile& profile, int step);
  /// Returns whether any pattern's topics changed.
  bool match_patterns(Effects& effects);
  void assign_if_due(Effects& effects);

  std::map<std::string, int> topic_counts_;
  std::map<std::string, int> pattern_counts_;
  std::map<std::string, PatternMatches> matches_;
  Offset seen_image_;
};

/// Fails with INVALID_REGULAR_EXPRESSION.
Status check_pattern(const std::string& pattern);
/// Fails with INVALID_REQUEST if they are too many to store.
Status check_topic_names(const std::optional<std::vector<std::string>>& names);

/// For describing a group. It leaves out topics that no longer exist.
protocol::ConsumerGroupDescribeResponse::Assignment with_names(const PartitionSet& partitions,
                                                               const metadata::ClusterImage& image);

/// Counts a key in or out, and keeps only those that are in.
template <class Key> void tally(std::map<Key, int>& counts, const Key& key, int step) {
  int& count = counts[key];
  count += step;
  if (count == 0) {
    counts.erase(key);
  }
}

} // namespace beck::coordinator
