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
  const auto refusal = [](const auto& resource, const Error& error) {
    return typename decltype(Response::responses)::value_type{
        error.code, error.message, resource.resource_type, resource.resource_name};
  };
  Response response;
  std::erase_if(call.request.resources, [&](const auto& resource) {
    const Status screened = screen(resource);
    if (!screened) {
      response.responses.push_back(refusal(resource, screened.error()));
    }
    return !screened;
  });
  Forwarder& controller = call.services.controller;
  Request request = call.request;
  controller::Caller caller = caller_of(call);
  controller.send(
      std::move(request),
      [call = std::move(call), response, refusal](const Result<Response>& answer) mutable {
        auto& results = response.responses;
        if (answer) {
          results.insert(results.end(), answer->responses.begin(), answer->responses.end());
        } else {
          for (const auto& resource : call.request.resources) {
            results.push_back(refusal(resource, answer.error()));
          }
        }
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
