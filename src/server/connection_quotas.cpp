#include "server/connection_quotas.h"

#include "base/clock.h"
#include "base/logging.h"
#include "base/text.h"
#include "config/address_limits.h"
#include "net/socket.h"

namespace beck::server {

ConnectionQuotas::ConnectionQuotas(NodeId self, Properties fixed_settings, size_t descriptors)
    : self_(self), fixed_settings_(std::move(fixed_settings)),
      descriptors_(static_cast<int64_t>(std::min<size_t>(descriptors, INT32_MAX))),
      rates_(security::burst_ms_in({.fixed = fixed_settings_}, config::key::quota_window_num,
                                   config::key::quota_window_size_seconds)) {}

void ConnectionQuotas::add(const config::Listener& listener, Policy policy, bool for_nodes) {
  listeners_[listener.name] = {
      listener, std::move(policy), for_nodes,
      security::settings_shaping({.fixed = fixed_settings_}, listener.name)};
}

void ConnectionQuotas::follow(const metadata::ClusterImage& image) {
  // Every request after a login comes here, and another thread may have come with a newer image.
  if (image.end_offset <= followed_end_) {
    return;
  }
  followed_end_ = image.end_offset;
  if (dynamic_settings_ == image.broker_configs) {
    return;
  }
  dynamic_settings_ = image.broker_configs;
  const config::BrokerSettings settings = image.settings_of(self_, fixed_settings_);
  const auto limits_in = [](const config::BrokerSettings& some) {
    return Limits{some.get(config::key::max_connections),
                  some.get(config::key::max_connection_creation_rate)};
  };
  limits_ = limits_in(settings);
  per_address_ = settings.get(config::key::max_connections_per_ip);
  per_named_address_.clear();
  if (const auto overrides = config::parse_address_limits(
          settings.get(config::key::max_connections_per_ip_overrides))) {
    for (const auto& [host, count] : *overrides) {
      per_named_address_[net::host_as_in_java(net::address_bytes(host))] = count;
    }
  }
  for (auto& [name, state] : listeners_) {
    config::BrokerSettings own = settings.of_listener(name);
    for (const char* limit : {"max.connections", "max.connection.creation.rate"}) {
      if (!settings.is_set(config::listener_prefix(name) + limit)) {
        own.fixed.erase(limit);
      }
    }
    state.limits = limits_in(own);
    const Properties wanted = security::settings_shaping(settings, name);
    if (std::exchange(state.settings, wanted) == wanted) {
      continue;
    }
    if (auto policy = security::ListenerPolicy::from(settings, state.listener)) {
      state.policy = *std::move(policy);
    } else {
      log_warning("keeping the earlier settings of {}", policy.error().message);
    }
  }
}

Status ConnectionQuotas::check(const ListenerState& state, const std::string& host,
                               const security::QuotaTable& quotas) {
  if (connections_ >= descriptors_) {
    return failure("there are {}, and the rest of the file descriptors are for the logs; raise "
                   "'ulimit -n' for more",
                   connections_);
  }
  const auto named = per_named_address_.find(host);
  const auto from_there = by_address_.find(host);
  if ((from_there != by_address_.end() ? from_there->second : 0) >=
      (named != per_named_address_.end() ? named->second : per_address_)) {
    return failure("{} has as many as max.connections.per.ip allows", host);
  }
  if (state.connections >= state.limits.connections ||
      (!state.is_for_nodes && connections_ >= limits_.connections)) {
    return failure("there are as many as max.connections allows");
  }
  const auto is_in_time = [&](double rate, const std::string& bucket) {
    return rate >= INT32_MAX || rates_.admit({rate, bucket}, 1, steady_clock_ms());
  };
  if (const auto quota = security::find_connection_quota(quotas, host);
      quota && !is_in_time(quota->rate, quota->bucket)) {
    return failure("{} makes them faster than its connection_creation_rate allows", host);
  }
  if (!is_in_time(static_cast<double>(state.limits.per_second), ' ' + state.listener.name) ||
      (!state.is_for_nodes && !is_in_time(static_cast<double>(limits_.per_second), ""))) {
    return failure("they come faster than max.connection.creation.rate allows");
  }
  return {};
}

Result<ConnectionQuotas::Policy> ConnectionQuotas::admit(const std::string& listener,
                                                         const std::string& host,
                                                         const metadata::ClusterImage& image) {
  const std::lock_guard lock(mutex_);
  follow(image);
  ListenerState& state = listeners_.at(listener);
  BECK_TRY(check(state, host, image.policies->quotas));
  ++connections_;
  ++state.connections;
  ++by_address_[host];
  return state.policy;
}

ConnectionQuotas::Policy ConnectionQuotas::policy_of(const std::string& listener,
                                                     const metadata::ClusterImage& image) {
  const std::lock_guard lock(mutex_);
  follow(image);
  return listeners_.at(listener).policy;
}

void ConnectionQuotas::release(const std::string& listener, const std::string& host) {
  const std::lock_guard lock(mutex_);
  --connections_;
  --listeners_.at(listener).connections;
  if (--by_address_.at(host) == 0) {
    by_address_.erase(host);
  }
}

} // namespace beck::server
