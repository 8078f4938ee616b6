#include "broker/lifecycle/registration.h"

#include "base/logging.h"
#include "metadata/features.h"

#include <algorithm>

namespace beck::broker {
namespace {

using namespace protocol;

/// While the broker waits for the controller to let it in or out.
constexpr int64_t eager_interval_ms = 20;
constexpr int64_t retry_delay_ms = 250;

BrokerRegistrationRequest registration_of(const config::NodeConfig& config,
                                          const Identity& identity,
                                          const storage::DataDirectories& directories) {
  const std::string rack =
      config::BrokerSettings{.fixed = config.settings}.get(config::key::broker_rack);
  BrokerRegistrationRequest request{.broker_id = identity.node_id,
                                    .cluster_id = identity.cluster_id,
                                    .incarnation_id = Uuid::random(),
                                    .rack = rack.empty() ? std::nullopt : std::optional(rack),
                                    .previous_broker_epoch = directories.previous_broker_epoch()};
  for (const auto& directory : directories.for_partitions()) {
    request.log_dirs.push_back(directory->id());
  }
  for (const config::Listener& listener : config.listeners) {
    const Address address = listener.advertised.value_or(listener.address);
    request.listeners.push_back({listener.name, address.host.empty() ? "localhost" : address.host,
                                 address.port, static_cast<int16_t>(listener.protocol)});
  }
  for (const metadata::Feature& feature : metadata::features) {
    request.features.push_back({std::string(feature.name), feature.oldest, feature.newest});
  }
  return request;
}

Error refusal(ErrorCode code, NodeId id) {
  switch (code) {
  case ErrorCode::duplicate_broker_registration:
    return failure(code,
                   "the controller has a live broker {}: either this one's last run, until its "
                   "broker.session.timeout.ms is over, or another with the same node.id",
                   id);
  case ErrorCode::stale_broker_epoch:
  case ErrorCode::broker_id_not_registered:
    return failure(code, "broker {} has been unregistered or replaced; restart it to join again",
                   id);
  case ErrorCode::invalid_registration:
    return failure(code, "the controller refuses this broker with INVALID_REGISTRATION; one of its "
                         "data directories may be a copy of another broker's");
  case ErrorCode::request_timed_out:
    return failure(code, "the controller is too busy to answer this broker in time");
  default:
    return failure(code, "the controller refuses this broker with {}", error_name(code));
  }
}

template <class Response>
std::optional<Error> error_in(const Result<Response>& response, NodeId id) {
  if (!response) {
    return response.error();
  }
  return response->error_code == ErrorCode::none ? std::nullopt
                                                 : std::optional(refusal(response->error_code, id));
}

} // namespace

Registration::Registration(net::EventLoop& loop, controller::Channel& channel,
                           const MetadataFollower& metadata, const config::NodeConfig& config,
                           const Identity& identity, const storage::DataDirectories& directories,
                           const LedEpochs& led_epochs)
    : channel_(channel), metadata_(metadata), directories_(directories),
      request_(registration_of(config, identity, directories)), policy_(config.policy()),
      is_only_broker_(policy_.starts_as_only_broker),
      interval_ms_(config::BrokerSettings{.fixed = config.settings}.get(
          config::key::broker_heartbeat_interval_ms)),
      leaderless_(led_epochs), timer_(loop) {
  send_next();
}

void Registration::revoke_clean_stop() {
  request_.incarnation_id = Uuid::random();
  request_.previous_broker_epoch = BrokerEpoch();
  wants_registration_ = true;
  send_heartbeat_now();
}

void Registration::ask_to_be_unfenced() {
  wants_unfencing_ = true;
  send_heartbeat_now();
}

void Registration::ask_for_controlled_shutdown() {
  wants_shutdown_ = true;
  send_heartbeat_now();
}

void Registration::send_heartbeat_now() {
  has_news_ = true;
  if (!is_sending_) {
    send_next();
  }
}

Status Registration::follow(const metadata::ClusterImage& image) {
  is_only_broker_ =
      is_only_broker_ && !(policy_.can_have_other_nodes && image.has_broker_besides(id()));
  const auto own = image.brokers.find(id());
  if (own != image.brokers.end() && own->second.broker_epoch > epoch() &&
      own->second.incarnation_id != request_.incarnation_id) {
    return failure("another broker has registered with the node.id {} while this one was cut off",
                   id());
  }
  // A registration from before the cluster knew of directories must be renewed with them.
  wants_registration_ |= own != image.brokers.end() && own->second.broker_epoch == epoch() &&
                         own->second.log_dirs.empty() &&
                         image.feature_level(metadata::metadata_version_feature) >=
                             metadata::metadata_version::directories;
  // A broker that is stopping is let go once all the others have reported its hand-over.
  const bool is_any_stopping = std::ranges::any_of(image.brokers, [](const auto& entry) {
    return entry.second.in_controlled_shutdown && !entry.second.fenced;
  });
  if (is_any_stopping || leaderless_.log_ends(*metadata_.view()) != reported_) {
    send_heartbeat_now();
  }
  return {};
}

void Registration::send_next() {
  if (may_shut_down_) {
    return;
  }
  timer_.cancel();
  is_sending_ = true;
  has_news_ = false;
  if (wants_registration_) {
    channel_.send(controller::ControllerRequest<BrokerRegistrationRequest>{
        request_, [this, sent = request_.incarnation_id](const auto& response) {
          sent == request_.incarnation_id ? on_registered(response) : send_next();
        }});
    return;
  }
  reported_ = leaderless_.log_ends(*metadata_.view());
  BrokerHeartbeatRequest heartbeat{.broker_id = id(),
                                   .broker_epoch = epoch_,
                                   .current_metadata_offset = metadata_.end_offset() - 1,
                                   .want_fence = !wants_unfencing_,
                                   .want_shut_down = wants_shutdown_,
                                   .log_ends = reported_};
  for (const auto& directory : directories_.for_partitions()) {
    if (directory->has_failed()) {
      heartbeat.offline_log_dirs.push_back(directory->id());
    }
  }
  channel_.send(controller::ControllerRequest<BrokerHeartbeatRequest>{
      std::move(heartbeat), [this](const auto& response) { on_heartbeat(response); }});
}

void Registration::on_registered(const Result<BrokerRegistrationResponse>& response) {
  last_error_ = error_in(response, id());
  if (!last_error_) {
    epoch_ = response->broker_epoch;
    wants_registration_ = false;
    has_news_ |= wants_unfencing_ || wants_shutdown_; // Only a heartbeat tells of either.
  }
  send_after(interval_ms_);
}

void Registration::on_heartbeat(const Result<BrokerHeartbeatResponse>& response) {
  last_error_ = error_in(response, id());
  may_shut_down_ = !last_error_ && response->should_shut_down;
  const bool is_waiting =
      wants_shutdown_ || (wants_unfencing_ && !last_error_ && response->is_fenced);
  send_after(is_waiting ? eager_interval_ms : interval_ms_);
}

void Registration::send_after(int64_t delay_ms) {
  is_sending_ = false;
  if (last_error_ && policy_.can_lose_controller) {
    if (warnings_.allows()) {
      log_warning("{}", last_error_->message);
    }
    timer_.start(retry_delay_ms, [this] { send_next(); });
  } else if (has_news_) {
    send_next();
  } else if (policy_.can_lose_controller) { // A controller never gives up the broker in its own
                                            // process.
    timer_.start(delay_ms, [this] { send_next(); });
  }
}

} // namespace beck::broker
