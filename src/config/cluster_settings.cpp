#include "config/cluster_settings.h"

#include "base/text.h"

#include <algorithm>

namespace beck::config {
namespace {

Status read_controllers(const BrokerSettings& settings, NodeConfig& config) {
  for (const std::string& item : split_list(settings.text("controller.quorum.bootstrap.servers"))) {
    const auto address = Address::parse(item);
    if (!address || address->host.empty() || item.find('@') != std::string::npos) {
      return failure("controller.quorum.bootstrap.servers has '{}', which is not HOST:PORT", item);
    }
    config.controllers.push_back(*address);
  }
  for (const std::string& item : split_list(settings.text("controller.quorum.voters"))) {
    const auto parts = split(item, '@');
    const NodeId id(parse_number<int32_t>(parts.front()).value_or(-1));
    const auto address = Address::parse(parts.back());
    if (parts.size() != 2 || !id.is_set() || !address || address->host.empty()) {
      return failure("controller.quorum.voters has '{}', which is not ID@HOST:PORT", item);
    }
    if (id == config.node_id) {
      return failure("node.id is {}, which controller.quorum.voters gives to a controller", id);
    }
    config.voters[id] = *address;
    config.controllers.push_back(*address);
  }
  if (config.controllers.empty()) {
    return failure("with process.roles=broker, controller.quorum.bootstrap.servers or "
                   "controller.quorum.voters must say where the controllers are");
  }
  return {};
}

Status read_controller_listener(const BrokerSettings& settings, NodeConfig& config) {
  const auto names = split_list(to_upper(settings.text("controller.listener.names")));
  if (names.empty()) {
    return failure("with process.roles=broker, controller.listener.names must name the "
                   "controllers' listener");
  }
  for (const std::string& item : split_list(to_upper(settings.text("listeners")))) {
    if (const auto name = split(item, ':').front(); std::ranges::count(names, name) > 0) {
      return failure("listeners has {}, which is for controllers, and process.roles is broker",
                     name);
    }
  }
  config.controller_listener = {names.front(), {}, {}};
  const std::string protocol = protocol_of(settings, names.front());
  if (!protocol.empty() && protocol != "PLAINTEXT") {
    return failure("the controllers' listener {} asks for {}, and beck has neither TLS nor SASL",
                   names.front(), protocol);
  }
  return {};
}

} // namespace

bool joins_a_cluster(const Properties& settings) {
  const auto roles = settings.find("process.roles");
  return roles != settings.end() && split_list(roles->second) == std::vector<std::string>{"broker"};
}

Status read_cluster_settings(const BrokerSettings& settings, NodeConfig& config) {
  if (!config.node_id.is_set()) {
    return failure("with process.roles=broker, node.id must be set");
  }
  BECK_TRY(read_controllers(settings, config));
  BECK_TRY(read_controller_listener(settings, config));
  for (Listener& listener : config.listeners) {
    const std::string& host = listener.address.host;
    if (!listener.advertised && (host.empty() || host == "0.0.0.0" || host == "::")) {
      return failure("the listener {} is on every address, so advertised.listeners must say at "
                     "which the rest of the cluster reaches it",
                     listener.name);
    }
    listener.advertised = listener.advertised.value_or(listener.address);
  }
  if (const std::string name = inter_broker_listener(settings);
      std::ranges::count(config.listeners, name, &Listener::name) == 0) {
    return failure("listeners has no {}; set inter.broker.listener.name to the one on which "
                   "brokers reach each other",
                   name);
  }
  if (settings.number("replica.fetch.wait.max.ms") > settings.number("replica.lag.time.max.ms")) {
    return failure("replica.fetch.wait.max.ms is more than replica.lag.time.max.ms");
  }
  return {};
}

} // namespace beck::config
