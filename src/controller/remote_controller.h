#pragma once

#include "config/node_config.h"
#include "controller/remote_requests.h"
#include "metadata/image_builder.h"
#include "net/loop_thread.h"
#include "quorum/observer.h"

#include <atomic>

namespace beck::controller {

/// A quorum of controllers in other processes. Requests go out from the given loop, and the
/// metadata log is followed on a thread of its own.
class RemoteController final : public Channel, private quorum::Replica {
public:
  /// `on_failure` runs on the loop, when the metadata can no longer be followed.
  RemoteController(net::EventLoop& loop, const config::NodeConfig& config, std::string cluster_id,
                   storage::DataDirectory& directory, MetadataListener& listener,
                   Callback<void(const Error&)> on_failure);
  ~RemoteController() override { stop_following(); }

  void send(AnyExchange exchange) override;
  int16_t kraft_version() const override { return kraft_version_; }
  Result<bool> close() override;

private:
  void stop_following();
  void fail(const Error& error);

  void reset() override;
  Status apply(Offset offset, ByteView value) override;
  Status publish(Offset end, int16_t kraft_version) override;
  std::optional<std::vector<Bytes>> encode() override;

  net::EventLoop& loop_;
  MetadataListener& listener_;
  const Callback<void(const Error&)> on_failure_;
  RemoteRequests requests_;
  std::atomic<int16_t> kraft_version_ = 0;

  net::LoopThread thread_{"beck-quorum"};
  // These belong to that thread.
  metadata::ImageBuilder builder_;
  /// Null if the builder has gone on since.
  std::shared_ptr<const metadata::ClusterImage> image_;
  quorum::ObservedLog log_;
  std::optional<quorum::Observer> observer_;
};

} // namespace beck::controller
