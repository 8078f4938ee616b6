#include "broker/metadata_follower.h"

#include "broker/services.h"

namespace beck::broker {

void MetadataFollower::on_commit(Offset end, std::shared_ptr<const metadata::ClusterImage> image) {
  std::unique_lock lock(mutex_);
  latest_ = {end, std::move(image)};
  lock.unlock();
  queue_.post([this] {
    std::unique_lock taking(mutex_);
    const auto [latest_end, latest_image] = latest_;
    taking.unlock();
    if (std::exchange(image_, latest_image) != latest_image) {
      publish(latest_end);
    }
    end_offset_ = latest_end;
  });
}

void MetadataFollower::start_publishing(NodeId self, BrokerEpoch epoch, ViewMaker make_view,
                                        Task after_view) {
  queue_.post([this, self, epoch, make_view = std::move(make_view),
               after_view = std::move(after_view)]() mutable {
    make_view_ = std::move(make_view);
    after_view_ = std::move(after_view);
    awaited_registration_ = {self, epoch};
    publish();
  });
}

void MetadataFollower::publish(Offset end) {
  if (!is_publishing_ && image_ && make_view_) {
    const auto [self, epoch] = awaited_registration_;
    const auto own = image_->brokers.find(self);
    is_publishing_ = own != image_->brokers.end() && own->second.broker_epoch >= epoch;
  }
  if (!is_publishing_) {
    return;
  }
  View next = make_view_(*view(), image_);
  std::unique_lock lock(mutex_);
  view_.swap(next);
  lock.unlock();
  end_offset_ = std::max(end_offset_.load(), end);
  after_view_();
}

std::shared_ptr<const replica::ClusterView> MetadataFollower::view() const {
  const std::lock_guard lock(mutex_);
  return view_;
}

std::shared_ptr<const replica::ClusterView> CommonServices::view() const {
  return metadata.view();
}

} // namespace beck::broker
