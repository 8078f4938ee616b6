#pragma once

#include "broker/services.h"
#include "controller/channel.h"
#include "metadata/image_builder.h"
#include "replica/local_replicas.h"

namespace beck::broker {

/// Turns the committed metadata records into views, on one worker thread, since acting on an image
/// means creating and deleting files.
class MetadataFollower final : public controller::MetadataListener {
public:
  /// Hears of each view, with the one before it, before clients can see it.
  using ViewListener = Callback<void(const replica::ClusterView&,
                                     const std::shared_ptr<const replica::ClusterView>&)>;

  /// `queue` runs tasks one at a time, in order.
  MetadataFollower(Executor& queue, replica::LocalReplicas& replicas, ViewListener on_view)
      : queue_(queue), replicas_(replicas), on_view_(std::move(on_view)) {}

  void on_snapshot(std::shared_ptr<const metadata::ClusterImage> image) override;
  void on_records(Offset first_offset, controller::Records records) override;

  /// Until this is called images are only built, as they may show an earlier run as the leader.
  /// `done` runs on the queue, once the logs are loaded.
  void start_publishing(Task done);

  /// The latest, from any thread.
  std::shared_ptr<const replica::ClusterView> view() const;

  /// On the queue: makes a view of the latest image again.
  void publish();

private:
  Executor& queue_;
  replica::LocalReplicas& replicas_;
  const ViewListener on_view_;
  metadata::ImageBuilder builder_;
  bool is_publishing_ = false;
  mutable std::mutex mutex_;
  std::shared_ptr<const replica::ClusterView> view_ = std::make_shared<replica::ClusterView>();
};

} // namespace beck::broker
