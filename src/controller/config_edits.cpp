#include "controller/config_edits.h"

#include "base/text.h"
#include "config/near_misses.h"
#include "config/setting.h"
#include "protocol/constants.h"

#include <algorithm>
#include <fmt/format.h>

namespace beck::controller {
namespace {

namespace operation = protocol::config_operation;

Status edit_list(const config::Setting* setting, const ConfigEdit& change, Properties& configs) {
  if (setting == nullptr || setting->type != config::Type::list) {
    return failure(ErrorCode::invalid_config,
                   "{} is not a list, so items cannot be appended or subtracted", change.name);
  }
  const char* usual = setting->default_value != nullptr ? setting->default_value : "";
  std::string& value = configs.try_emplace(change.name, usual).first->second;
  std::vector<std::string> items = split_list(value);
  for (const std::string& item : split_list(change.value.value_or(""))) {
    if (change.config_operation == operation::subtract) {
      std::erase(items, item);
    } else if (std::ranges::count(items, item) == 0) {
      items.push_back(item);
    }
  }
  value = fmt::format("{}", fmt::join(items, ","));
  if (value.size() > INT16_MAX) {
    return failure(ErrorCode::invalid_config, "{} would be over {} bytes", change.name, INT16_MAX);
  }
  return {};
}

} // namespace

Status edit_config(int8_t resource_type, const ConfigEdit& change, Properties& configs) {
  if (change.config_operation == operation::remove) {
    configs.erase(change.name);
    return {};
  }
  if (!change.value) {
    return failure(ErrorCode::invalid_request, "the setting {} has a null value", change.name);
  }
  switch (change.config_operation) {
  case operation::set:
    configs[change.name] = *change.value;
    return {};
  case operation::append:
  case operation::subtract:
    return edit_list(resource_type == protocol::resource_type::topic
                         ? config::find_topic_setting(change.name)
                         : config::find_broker_setting(change.name),
                     change, configs);
  default:
    return failure(ErrorCode::invalid_request, "there is no operation {}", change.config_operation);
  }
}

Status check_broker_setting_name(const metadata::ClusterImage& image,
                                 const config::BrokerSettings& own, std::string_view node,
                                 const std::string& name) {
  // Every node connects to the controllers, with the settings of their listener.
  config::ListenerNames listeners;
  for (const std::string& listener : split_list(own.get(config::key::controller_listener_names))) {
    listeners.insert(to_lower(listener));
  }
  const auto add_those_of = [&](const auto& registration) {
    for (const auto& endpoint : registration.end_points) {
      listeners.insert(to_lower(endpoint.name));
    }
  };
  for (const auto& [id, controller] : image.controllers) {
    add_those_of(controller);
  }
  for (const auto& [id, broker] : image.brokers) {
    if (node.empty() || node == std::to_string(id.value)) {
      add_those_of(broker);
    }
  }
  const Status checked = config::check_is_no_near_miss(name, listeners);
  return checked ? checked : Error{ErrorCode::invalid_request, checked.error().message};
}

} // namespace beck::controller
