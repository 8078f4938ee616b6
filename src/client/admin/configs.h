#pragma once

#include "client/admin/admin.h"

namespace beck::client {

struct ConfigResource {
  /// One of protocol::resource_type.
  int8_t type = 0;
  /// For a broker, its id, or nothing for the defaults of all brokers.
  std::string name;

  auto operator<=>(const ConfigResource&) const = default;
};

struct ConfigValue {
  std::string name;
  /// Null if it is unset or secret.
  std::optional<std::string> value;
  /// One of protocol::config_source.
  int8_t source = 0;
};

struct ConfigEntry : ConfigValue {
  bool is_sensitive = false;
  /// Each place that sets it, the winner first.
  std::vector<ConfigValue> synonyms;
};

/// In the broker's order.
using Config = std::vector<ConfigEntry>;

/// Null if the broker did not list it.
const ConfigEntry* find_entry(const Config& config, std::string_view name);
/// Empty if it is not listed or has no value.
std::string value_in(const Config& config, std::string_view name);

struct ConfigChanges {
  Properties set;
  std::set<std::string> remove;
};

using ChangesByResource = std::map<ConfigResource, ConfigChanges>;

/// Brokers respell what they are given: "0" as "0.0", "TRUE" as "true" and "a, b, a" as "a,b".
bool is_same_value(std::string_view shown, std::string_view given);

/// Fails if the brokers are too old to have settings for this protocol::resource_type.
Status check_has_resource_type(Admin& admin, int8_t type);

Result<Config> describe_config(Admin& admin, const ConfigResource& resource);

/// Of topics or of groups, in one request. Topics that no longer exist are left out.
Result<std::map<std::string, Config>> describe_configs(Admin& admin, int8_t type,
                                                       const std::set<std::string>& names);
Result<std::map<std::string, Config>> describe_topic_configs(Admin& admin,
                                                             const std::set<std::string>& topics);

/// Leaves other settings as they are, and returns once the brokers show the change.
Status alter_config(Admin& admin, const ConfigResource& resource, const ConfigChanges& changes);

/// Asks whether alter_config() would succeed, and changes nothing.
Status validate_config(Admin& admin, const ConfigResource& resource, const ConfigChanges& changes);

/// The same two for thousands of topics and groups in a request. One broker's own settings go in a
/// call of their own. If alter_configs() fails, some of the changes may have been made.
Status alter_configs(Admin& admin, const ChangesByResource& changes);
Status validate_configs(Admin& admin, const ChangesByResource& changes);

/// The names of the groups or of the client-metrics subscriptions that have settings.
Result<std::set<std::string>> list_config_resources(Admin& admin, int8_t type);

/// Whether the entry was set on this very resource, as opposed to inherited.
bool is_set_on(const ConfigResource& resource, const ConfigEntry& entry);

} // namespace beck::client
