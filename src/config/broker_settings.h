#pragma once

#include "config/broker_keys.h"
#include "config/properties.h"
#include "config/setting.h"

#include <vector>

namespace beck::config {

/// One place where a setting has a value. `source` is one of protocol::config_source.
struct Origin {
  std::string name;
  std::string value;
  int8_t source = 0;
};

/// A setting's value, and the chain of origins that DescribeConfigs calls its synonyms.
struct Resolved {
  std::optional<std::string> value;
  std::vector<Origin> origins;

  int8_t source() const;
};

/// What one broker's settings come to. Earlier layers override later ones, and the last overrides
/// the defaults. A value that does not parse, which only a foreign log can hold, is passed over.
struct BrokerSettings {
  /// Set for this broker with `beck configs`.
  Properties own;
  /// Set for all brokers with `beck configs`.
  Properties cluster_wide;
  /// From the flags and the file.
  Properties fixed;

  Resolved resolve(const Setting& broker_setting) const;
  /// For a topic that has these `overrides`.
  Resolved resolve_for_topic(const Setting& topic_setting, const Properties& overrides) const;

  /// All in `fixed`, where a name with this prefix takes the place of the name without it.
  BrokerSettings within(std::string_view prefix) const;
  BrokerSettings of_listener(std::string_view name) const;
  bool is_set(std::string_view name) const {
    return own.contains(name) || cluster_wide.contains(name) || fixed.contains(name);
  }

  // A setting that has no value reads as "", -1 or false.
  std::string get(TextKey key) const;
  int64_t get(NumberKey key) const;
  bool get(FlagKey key) const { return get(TextKey{key.name}) == "true"; }
};

/// "listener.name.NAME.", in lower case.
std::string listener_prefix(std::string_view listener);

/// Checks what a broker is started with, and returns a warning for each setting without effect.
Result<std::vector<std::string>> check_fixed_settings(const Properties& fixed);

/// Checks all of a topic's overrides together. Fails with INVALID_CONFIG.
Status check_topic_overrides(const Properties& overrides);

/// Checks a change to a running broker's settings. Names that Kafka lacks too are let through, as
/// there, for plug-ins.
Status check_dynamic_broker_setting(std::string_view name, std::string_view value);

/// INVALID_REQUEST for a protocol::resource_type other than a topic or a broker.
Error unsupported_resource(int8_t resource_type);

} // namespace beck::config
