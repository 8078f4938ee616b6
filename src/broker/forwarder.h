#pragma once

#include "base/executor.h"
#include "broker/handler.h"
#include "controller/caller_of.h"
#include "controller/refusals.h"

namespace beck::broker {

/// Sends requests to the controller. Answers come back through the MetadataFollower's queue, behind
/// the records that they caused, so whoever is answered finds the change in the view.
class Forwarder {
public:
  Forwarder(controller::Channel& channel, Executor& metadata_queue)
      : channel_(channel), metadata_queue_(metadata_queue) {}

  int16_t kraft_version() const { return channel_.kraft_version(); }

  /// Any thread may call this.
  template <class Request>
  void send(Request request, Callback<void(Result<typename Request::Response>)> done,
            std::optional<controller::Caller> caller = std::nullopt) {
    auto requeue = [this, done = std::move(done)](auto response) mutable {
      metadata_queue_.post([done = std::move(done), response = std::move(response)]() mutable {
        done(std::move(response));
      });
    };
    channel_.send(controller::ControllerRequest<Request>{std::move(request), std::move(requeue),
                                                         std::move(caller)});
  }

private:
  controller::Channel& channel_;
  Executor& metadata_queue_;
};

/// Answers a call with the controller's answer or, if that gives none, with why.
template <class Request, class Services> void forward(server::Call<Request, Services> call) {
  Forwarder& controller = call.services.controller;
  Request request = call.request;
  controller::Caller caller = controller::caller_of(call);
  controller.send(
      std::move(request),
      [call = std::move(call)](auto response) mutable {
        call.reply(response ? *response : controller::refusal(call.request, response.error()));
      },
      std::move(caller));
}

} // namespace beck::broker
