#pragma once

#include "base/worker_pool.h"
#include "controller/channel.h"
#include "replica/cluster_view.h"

namespace beck::broker {

/// Turns the images of the metadata log into views, on one worker thread, since acting on an image
/// means creating and deleting files.
class MetadataFollower final : public controller::MetadataListener {
public:
  using View = std::shared_ptr<const replica::ClusterView>;
  /// Acts on an image, given the view before it. Clients see the result only afterwards.
  using ViewMaker =
      Callback<View(const replica::ClusterView&, std::shared_ptr<const metadata::ClusterImage>)>;

  /// The thread on which views are made, which runs tasks one at a time, in order.
  Executor& queue() { return queue_; }
  /// Waits for that thread, and ends it.
  void stop() { queue_.finish(); }

  void on_commit(Offset end, std::shared_ptr<const metadata::ClusterImage> image) override;

  /// There are no views until this is called and an image has the broker at `epoch`, as earlier
  /// ones may show its last run as a leader. The first view comes once the logs are loaded.
  /// `after_view` runs on the queue once clients can see a view. Both are called until stop().
  void start_publishing(NodeId self, BrokerEpoch epoch, ViewMaker make_view, Task after_view);

  /// How far the metadata log has been acted on, from any thread.
  Offset end_offset() const { return end_offset_; }
  /// The latest, from any thread.
  std::shared_ptr<const replica::ClusterView> view() const;

  /// On the queue: makes a view of the image again, which stands for the log up to `end`.
  void publish(Offset end = Offset());

private:
  ViewMaker make_view_;
  Task after_view_;
  std::shared_ptr<const metadata::ClusterImage> image_;
  std::pair<NodeId, BrokerEpoch> awaited_registration_;
  std::atomic<Offset> end_offset_{Offset(0)};
  bool is_publishing_ = false;
  mutable std::mutex mutex_;
  /// The latest that was committed, which the queue may not have come to.
  std::pair<Offset, std::shared_ptr<const metadata::ClusterImage>> latest_;
  std::shared_ptr<const replica::ClusterView> view_ = std::make_shared<replica::ClusterView>();
  /// Last, so that its thread ends first.
  WorkerPool queue_{"beck-metadata", 1};
};

} // namespace beck::broker
