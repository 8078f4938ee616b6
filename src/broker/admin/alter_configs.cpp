#include "broker/admin/services.h"
#include "broker/forwarder.h"
#include "controller/config_edits.h"
#include "net/tls_context.h"
#include "protocol/constants.h"
#include "replica/cluster_view.h"
#include "security/listener_policy.h"

#include <algorithm>

// AlterConfigs and IncrementalAlterConfigs.

namespace beck::broker {

using namespace protocol;

namespace {

constexpr bool is_incremental(const auto& resource) {
  return requires { resource.configs[0].config_operation; };
}

controller::ConfigEdit edit_of(const auto& change) {
  if constexpr (requires { change.config_operation; }) {
    return change;
  } else {
    return {change.name, change.value ? config_operation::set : config_operation::remove,
            change.value};
  }
}

/// Kafka's controller leaves the checking of a broker's settings to the broker, and would take a
/// logger for one of its own.
Status screen(const auto& call, const auto& resource) {
  if (resource.resource_type == resource_type::broker_logger) {
    return config::unsupported_resource(resource.resource_type);
  }
  for (const auto& change : resource.configs) {
    const bool sets = resource.resource_type == resource_type::broker && change.value &&
                      edit_of(change).config_operation == config_operation::set;
    BECK_TRY(sets ? config::check_dynamic_broker_setting(change.name, change.value.value_or(""))
                  : Status());
    // One whom the controller will refuse is not told what listeners there are.
    if (sets && call.access.allows_on_cluster(security::Operation::alter_configs)) {
      const auto view = call.services.view();
      BECK_TRY(controller::check_broker_setting_name(*view->image, view->settings,
                                                     resource.resource_name, change.name));
    }
  }
  return {};
}

/// It reads the listener's files, if the change is to its settings.
Status try_listener(const config::Listener& listener, const config::BrokerSettings& before,
                    const config::BrokerSettings& after) {
  Properties old = security::settings_shaping(before, listener.name);
  Properties wanted = security::settings_shaping(after, listener.name);
  if (old == wanted) {
    return {};
  }
  BECK_ASSIGN(const auto policy, security::ListenerPolicy::from(after, listener));
  // A certificate that has run out in use is no reason to keep a user from being removed.
  const bool has_other_certificate =
      old["ssl.keystore.location"] != wanted["ssl.keystore.location"] ||
      old["ssl.keystore.certificate.chain"] != wanted["ssl.keystore.certificate.chain"];
  return policy->tls && has_other_certificate ? policy->tls->check_is_in_date() : Status();
}

/// Whether this broker's listeners would still work.
Status try_on_listeners(const auto& resource, const config::BrokerSettings& before) {
  config::BrokerSettings after = before;
  Properties& layer = resource.resource_name.empty() ? after.cluster_wide : after.own;
  if (!is_incremental(resource)) {
    layer.clear();
  }
  for (const auto& change : resource.configs) {
    BECK_TRY(controller::edit_config(resource.resource_type, edit_of(change), layer));
  }
  BECK_ASSIGN(const auto node, config::NodeConfig::from(before.fixed));
  for (const auto* listeners : {&node.listeners, &node.controller_listeners}) {
    for (const config::Listener& listener : *listeners) {
      if (const Status tried = try_listener(listener, before, after); !tried) {
        return Error{ErrorCode::invalid_request, tried.error().message};
      }
    }
  }
  return {};
}

/// One whom the controller will refuse is not told what files there are.
bool needs_trial(const auto& call, const auto& resource) {
  const std::string& name = resource.resource_name;
  const auto is_of_security = [](const auto& each) {
    return security::shapes_listeners(each.name);
  };
  return resource.resource_type == resource_type::broker &&
         (name.empty() || name == std::to_string(call.services.node_id.value)) &&
         (!is_incremental(resource) || std::ranges::any_of(resource.configs, is_of_security)) &&
         call.access.allows_on_cluster(security::Operation::alter_configs);
}

template <class Request> void screen_and_forward(AdminCall<Request> call) {
  using Response = typename Request::Response;
  Response response;
  std::erase_if(call.request.resources, [&](const auto& resource) {
    Status screened = screen(call, resource);
    if (screened && needs_trial(call, resource)) {
      screened = try_on_listeners(resource, call.services.view()->settings);
    }
    if (!screened) {
      response.responses.push_back({screened.code(), screened.error().message,
                                    resource.resource_type, resource.resource_name});
    }
    return !screened;
  });
  Forwarder& controller = call.services.controller;
  Request request = call.request;
  controller::Caller caller = controller::caller_of(call);
  controller.send(
      std::move(request),
      [call = std::move(call), response](const Result<Response>& answer) mutable {
        const Response rest = answer ? *answer : controller::refusal(call.request, answer.error());
        response.responses.insert(response.responses.end(), rest.responses.begin(),
                                  rest.responses.end());
        call.reply(response);
      },
      std::move(caller));
}

template <class Request> void alter(AdminCall<Request> call) {
  if (std::ranges::none_of(call.request.resources,
                           [&](const auto& resource) { return needs_trial(call, resource); })) {
    screen_and_forward(std::move(call));
    return;
  }
  Executor& workers = call.services.workers;
  workers.post([call = std::move(call)]() mutable { screen_and_forward(std::move(call)); });
}

} // namespace

template <> void handle(AdminCall<AlterConfigsRequest> call) {
  alter(std::move(call));
}

template <> void handle(AdminCall<IncrementalAlterConfigsRequest> call) {
  alter(std::move(call));
}

} // namespace beck::broker
