#include "broker/forwarder.h"
#include "net/tls_context.h"
#include "protocol/constants.h"
#include "replica/cluster_view.h"
#include "security/listener_policy.h"

// AlterConfigs and IncrementalAlterConfigs.

namespace beck::broker {

using namespace protocol;

namespace {

bool sets_value(const auto& change) {
  if constexpr (requires { change.config_operation; }) {
    return change.value && change.config_operation == config_operation::set;
  } else {
    return change.value.has_value();
  }
}

/// Kafka's controller leaves the checking of a broker's settings to the broker, and would take a
/// logger for one of its own.
Status screen(const auto& resource) {
  if (resource.resource_type == resource_type::broker_logger) {
    return config::unsupported_resource(resource.resource_type);
  }
  for (const auto& change : resource.configs) {
    const bool sets = resource.resource_type == resource_type::broker && sets_value(change);
    BECK_TRY(sets ? config::check_dynamic_broker_setting(change.name, change.value.value_or(""))
                  : Status());
  }
  return {};
}

/// It reads the listener's files.
Status try_listener(const config::BrokerSettings& settings, const config::Listener& listener) {
  BECK_ASSIGN(const auto policy, security::ListenerPolicy::from(settings, listener));
  return policy->tls ? policy->tls->check_is_in_date() : Status();
}

/// Whether those of this broker's listeners that the changes touch would still work.
Status try_on_listeners(const auto& resource, const config::BrokerSettings& before) {
  config::BrokerSettings settings = before;
  Properties& layer = resource.resource_name.empty() ? settings.cluster_wide : settings.own;
  constexpr bool is_incremental = requires { resource.configs[0].config_operation; };
  if (!is_incremental) {
    layer.clear();
  }
  for (const auto& change : resource.configs) {
    if constexpr (is_incremental) {
      if (change.config_operation == config_operation::remove) {
        layer.erase(change.name);
      }
    }
    if (sets_value(change)) {
      layer[change.name] = change.value.value_or("");
    }
  }
  BECK_ASSIGN(const auto node, config::NodeConfig::from(settings.fixed));
  for (const auto* listeners : {&node.listeners, &node.controller_listeners}) {
    for (const config::Listener& listener : *listeners) {
      const bool is_touched =
          settings.of_listener(listener.name).fixed != before.of_listener(listener.name).fixed;
      if (const Status tried = is_touched ? try_listener(settings, listener) : Status(); !tried) {
        return Error{ErrorCode::invalid_request, tried.error().message};
      }
    }
  }
  return {};
}

/// One whom the controller will refuse is not told what files there are.
bool needs_trial(const auto& call, const auto& resource) {
  const std::string& name = resource.resource_name;
  return resource.resource_type == resource_type::broker &&
         (name.empty() || name == std::to_string(call.services.node_id.value)) &&
         std::ranges::any_of(
             resource.configs,
             [](const auto& change) { return security::shapes_listeners(change.name); }) &&
         call.access.allows_on_cluster(security::Operation::alter_configs);
}

template <class Request> void screen_and_forward(Call<Request> call) {
  using Response = typename Request::Response;
  Response response;
  std::erase_if(call.request.resources, [&](const auto& resource) {
    Status screened = screen(resource);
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
  controller::Caller caller = caller_of(call);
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

template <class Request> void alter(Call<Request> call) {
  if (std::ranges::none_of(call.request.resources,
                           [&](const auto& resource) { return needs_trial(call, resource); })) {
    screen_and_forward(std::move(call));
    return;
  }
  Executor& workers = call.services.workers;
  workers.post([call = std::move(call)]() mutable { screen_and_forward(std::move(call)); });
}

} // namespace

template <> void handle(Call<AlterConfigsRequest> call) {
  alter(std::move(call));
}

template <> void handle(Call<IncrementalAlterConfigsRequest> call) {
  alter(std::move(call));
}

} // namespace beck::broker
