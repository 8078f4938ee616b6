#include "controller/remote_controller.h"

#include "metadata/features.h"
#include "metadata/image_records.h"

#include <algorithm>

namespace beck::controller {
namespace {

Status check_feature(std::string_view name, int16_t level) {
  const auto* known = std::ranges::find(metadata::features, name, &metadata::Feature::name);
  if (known == std::end(metadata::features)) {
    return level == 0 ? Status()
                      : failure("the cluster has the feature {} at level {}, which beck lacks",
                                name, level);
  }
  if (level < known->oldest || level > known->newest) {
    return failure("the cluster has {} at level {}, and beck has the levels {} to {}", name, level,
                   known->oldest, known->newest);
  }
  return {};
}

} // namespace

RemoteController::RemoteController(net::EventLoop& loop, const config::NodeConfig& config,
                                   std::string cluster_id, storage::DataDirectory& directory,
                                   MetadataListener& listener,
                                   Callback<void(const Error&)> on_failure)
    : loop_(loop), listener_(listener), on_failure_(std::move(on_failure)),
      requests_(loop, config.node_id, {.fixed = config.settings}),
      log_(directory, quorum::SnapshotLimits::from({.fixed = config.settings}), *this) {
  const config::BrokerSettings settings{.fixed = config.settings};
  quorum::Observer::Options options{
      std::move(cluster_id),
      config.node_id,
      directory.id(),
      config.controller_listener.name,
      config.controllers,
      config.voters,
      static_cast<int32_t>(settings.number("controller.quorum.request.timeout.ms")),
      [this](const Address& leader) {
        loop_.post([this, leader] { requests_.on_leader(leader); });
      },
      [this](const Error& error) { fail(error); }};
  thread_.loop().post([this, options = std::move(options)]() mutable {
    if (const Status opened = log_.open(); opened) {
      observer_.emplace(thread_.loop(), std::move(options), log_);
    } else {
      fail(opened.error().within("cannot open the metadata log"));
    }
  });
}

void RemoteController::send(AnyExchange exchange) {
  loop_.post(
      [this, exchange = std::move(exchange)]() mutable { requests_.send(std::move(exchange)); });
}

Result<bool> RemoteController::close() {
  stop_following();
  return log_.close();
}

void RemoteController::stop_following() {
  thread_.loop().post([this] { observer_.reset(); });
  thread_.join();
}

void RemoteController::fail(const Error& error) {
  loop_.post([this, error] { on_failure_(error); });
}

void RemoteController::reset() {
  builder_ = {};
  image_.reset();
}

Status RemoteController::apply(Offset offset, ByteView value) {
  if (!metadata::is_no_op(value)) {
    image_.reset();
  }
  return builder_.apply_encoded(offset, value);
}

Status RemoteController::publish(Offset end, int16_t kraft_version) {
  BECK_TRY(check_feature(metadata::kraft_version_feature, kraft_version));
  kraft_version_ = kraft_version;
  if (!image_) {
    image_ = builder_.publish();
    for (const auto& [name, level] : image_->feature_levels) {
      BECK_TRY(check_feature(name, level));
    }
  }
  const Offset shown = builder_.is_in_transaction() ? image_->end_offset : end;
  listener_.on_commit(shown, image_);
  loop_.post([this, shown] { requests_.on_commit(shown); });
  return {};
}

std::optional<std::vector<Bytes>> RemoteController::encode() {
  if (builder_.is_in_transaction() || image_->feature_levels.empty()) {
    return std::nullopt;
  }
  auto values = metadata::encode_image(*image_, builder_.foreign_records());
  return values ? std::optional(*std::move(values)) : std::nullopt;
}

} // namespace beck::controller
