#pragma once

#include "base/address.h"
#include "base/ids.h"
#include "config/broker_settings.h"

namespace beck::config {

struct Listener {
  std::string name;
  /// An empty host means every address, and port 0 a free one.
  Address address;
  /// Without one, each client is told the address on which it reached the broker.
  std::optional<Address> advertised;
};

/// What a lone node is started with, checked.
struct NodeConfig {
  /// The settings as given, with a lone node's defaults added.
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
  /// Only recorded, for Kafka to find should it take the directory over.
  Listener controller_listener;

  /// Fails, naming the setting, on a bad value and on one that asks for what beck cannot give.
  static Result<NodeConfig> from(Properties settings);
};

/// The name of the listener on which brokers reach each other.
std::string inter_broker_listener(const BrokerSettings& settings);

/// Makes `address` that of the first listener for clients in `setting`, which is "listeners" or
/// "advertised.listeners". The first also drops an advertised address, which would be stale.
Status override_listener(Properties& settings, const std::string& setting, const Address& address);

} // namespace beck::config
