#include "broker/metadata_follower.h"

namespace beck::broker {

void MetadataFollower::on_snapshot(std::shared_ptr<const metadata::ClusterImage> image) {
  queue_.post([this, image = std::move(image)] {
    builder_ = metadata::ImageBuilder(*image);
    publish();
  });
}

void MetadataFollower::on_records(Offset first_offset, controller::Records records) {
  queue_.post([this, offset = first_offset, records = std::move(records)]() mutable {
    for (const metadata::Record& record : records) {
      // The controller has applied the same records to the same image.
      BECK_INVARIANT(builder_.apply(offset, record));
      offset = offset.next();
    }
    publish();
  });
}

void MetadataFollower::start_publishing(Task done) {
  queue_.post([this, done = std::move(done)] {
    is_publishing_ = true;
    publish();
    done();
  });
}

void MetadataFollower::publish() {
  if (!is_publishing_) {
    return;
  }
  auto next = replicas_.apply(builder_.publish());
  on_view_(*view(), next);
  const std::lock_guard lock(mutex_);
  view_.swap(next);
}

std::shared_ptr<const replica::ClusterView> MetadataFollower::view() const {
  const std::lock_guard lock(mutex_);
  return view_;
}

std::shared_ptr<const replica::ClusterView> Services::view() const {
  return metadata.view();
}

} // namespace beck::broker
