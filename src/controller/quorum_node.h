#pragma once

#include "controller/active_controller.h"
#include "quorum/other_leader_search.h"

namespace beck::controller {

/// All that one process has to do with the metadata: its member of the quorum, the image of what is
/// committed and, while it leads, the controller. A lone node, a controller and a broker differ
/// only in their options. It belongs to one thread, and each call that is not const is followed by
/// poll().
class QuorumNode final : private quorum::StateMachine {
public:
  QuorumNode(ControllerOptions options, storage::DataDirectory& directory, quorum::World& world,
             MetadataListener& listener);

  /// Reads the files, and fails on a directory that these options would do harm to.
  Status open();
  void start() { member_.start(); }
  /// Gives the time of the next poll, or the error that has ended the node.
  Result<int64_t> poll();

  void handle(quorum::AnyRaftRequest call) { member_.handle(std::move(call)); }
  /// Fails with NOT_CONTROLLER unless this node leads until it has the answer.
  void handle(AnyControllerRequest call);

  quorum::Member& member() { return member_; }
  /// Null before the first commit.
  const std::shared_ptr<const metadata::ClusterImage>& image() const { return image_; }

private:
  Status check_is_own_cluster() const;
  Result<int64_t> watch_for_rivals();
  void follow_leadership();

  void reset() override;
  Status apply(Offset offset, ByteView value) override;
  Status publish(Offset end) override;
  Encoder encoder() override;

  const ControllerOptions options_;
  const security::Authorizer authorizer_{{.fixed = options_.settings}};
  quorum::World& world_;
  MetadataListener& listener_;
  metadata::ImageBuilder builder_;
  std::shared_ptr<const metadata::ClusterImage> image_;
  bool has_unpublished_ = true;
  Offset published_end_{0};
  quorum::Member member_;
  std::optional<ActiveController> active_;

  quorum::OtherLeaderSearch rival_search_{options_.member, member_, world_};
  /// Set once it has resolved to end for a rival's sake. It then decides nothing more.
  std::optional<Error> pending_exit_;
  int64_t end_ms_ = INT64_MAX;
  int64_t next_rival_error_ms_ = INT64_MIN;
};

} // namespace beck::controller
