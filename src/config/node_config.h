#pragma once

#include "base/address.h"
#include "base/ids.h"
#include "config/broker_settings.h"

#include <map>

namespace beck::config {

struct Listener {
  std::string name;
  /// An empty host means every address, and port 0 a free one.
  Address address;
  /// Without one, each client is told the address on which it reached the broker.
  std::optional<Address> advertised;
};

/// What a node is started with, checked.
struct NodeConfig {
  /// The settings as given. A lone node has its own defaults added.
  Properties settings;
  std::vector<std::string> warnings;

  /// Unset to take the data directories'.
  NodeId node_id;
  /// Those for partitions; there is at least one.
  std::vector<std::string> data_directories;
  /// Usually the first of them.
  std::string metadata_directory;
  /// Those for clients; there is at least one.
  std::vector<Listener> listeners;
  /// A lone node only records it, for Kafka to find should it take the directory over. A broker
  /// in a cluster has only its name.
  Listener controller_listener;
  /// Where a broker looks for its cluster's controllers. Empty for a lone node.
  std::vector<Address> controllers;
  /// Those of them whose ids are known.
  std::map<NodeId, Address> voters;

  bool is_lone() const { return controllers.empty(); }

  /// Fails, naming the setting, on a bad value and on one that asks for what beck cannot give.
  static Result<NodeConfig> from(Properties settings);
};

/// Empty if listener.security.protocol.map does not say.
std::string protocol_of(const BrokerSettings& settings, std::string_view listener_name);

/// The name of the listener on which brokers reach each other.
std::string inter_broker_listener(const BrokerSettings& settings);

/// Makes `address` that of the first listener for clients in `setting`, which is "listeners" or
/// "advertised.listeners". The first also drops an advertised address, which would be stale.
Status override_listener(Properties& settings, const std::string& setting, const Address& address);

} // namespace beck::config
