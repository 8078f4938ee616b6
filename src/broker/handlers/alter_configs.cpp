#include "broker/forwarder.h"
#include "protocol/constants.h"

// AlterConfigs and IncrementalAlterConfigs.

namespace beck::broker {

using namespace protocol;

namespace {

/// Kafka's controller leaves the checking of a broker's settings to the broker, and would take a
/// logger for one of its own.
Status screen(const auto& resource) {
  if (resource.resource_type == resource_type::broker_logger) {
    return config::unsupported_resource(resource.resource_type);
  }
  for (const auto& change : resource.configs) {
    bool sets = resource.resource_type == resource_type::broker && change.value;
    if constexpr (requires { change.config_operation; }) {
      sets &= change.config_operation == config_operation::set;
    }
    BECK_TRY(sets ? config::check_dynamic_broker_setting(change.name, change.value.value_or(""))
                  : Status());
  }
  return {};
}

template <class Request> void screen_and_forward(Call<Request> call) {
  using Response = typename Request::Response;
  Response response;
  std::erase_if(call.request.resources, [&](const auto& resource) {
    const Status screened = screen(resource);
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

} // namespace

template <> void handle(Call<AlterConfigsRequest> call) {
  screen_and_forward(std::move(call));
}

template <> void handle(Call<IncrementalAlterConfigsRequest> call) {
  screen_and_forward(std::move(call));
}

} // namespace beck::broker
