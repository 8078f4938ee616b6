#pragma once

#include "node.h"
#include "protocol/codec.h"

// Requests and their answers cross the network in their newest wire format.

namespace beck::simulation {

template <class Message> Bytes to_wire(const Message& message) {
  return *protocol::encode(message, Message::schema.newest);
}

/// The message's records are views of `bytes`.
template <class Message> Result<Message> from_wire(const Result<Bytes>& bytes) {
  BECK_TRY(bytes);
  return *protocol::decode<Message>(*bytes, Message::schema.newest);
}

/// `serve(request, reply)` runs as a step of the callee, perhaps twice. `done` runs once.
template <class Request, class Serve>
void call(Cluster& cluster, NodeId caller, Node& callee, const Request& request, Serve serve,
          Callback<void(Result<Bytes>)> done) {
  using Response = typename Request::Response;
  const auto pending = std::make_shared<Call>(Call{caller, std::move(done)});
  int64_t patience_ms = cluster.plan.tuning.request_timeout_ms;
  if constexpr (requires { request.max_wait_ms; }) {
    patience_ms += request.max_wait_ms;
  }
  cluster.stage.after(patience_ms, [pending] {
    if (pending->done) {
      pending->finish(Error{ErrorCode::request_timed_out, "no answer has come"});
    }
  });
  const auto bytes = std::make_shared<const Result<Bytes>>(to_wire(request));
  cluster.network.carry_request(caller, callee.id(), [&cluster, &callee, pending, bytes, serve] {
    callee.receive(pending, [&cluster, &callee, pending, bytes, serve] {
      cluster.stage.trace("{} -> {} {}", pending->caller, callee.id(), Request::schema.name);
      serve(*from_wire<Request>(*bytes), [&callee, pending](const Result<Response>& answer) {
        callee.reply(pending, answer ? Result<Bytes>(to_wire(*answer)) : answer.error());
      });
    });
  });
}

/// From a broker or the operator. `on_answer` runs only if the controller gives one.
template <class Request, class OnAnswer>
void ask_controller(Cluster& cluster, const Request& request, OnAnswer on_answer) {
  Node& callee = cluster.likely_leader();
  const auto serve = [&callee](Request copy, auto reply) {
    callee.process()->handle(controller::AnyControllerRequest(
        controller::ControllerRequest<Request>{std::move(copy), std::move(reply)}));
  };
  call(cluster, outside, callee, request, serve,
       [on_answer = std::move(on_answer)](const Result<Bytes>& bytes) {
         if (bytes) {
           on_answer(*from_wire<typename Request::Response>(bytes));
         }
       });
}

} // namespace beck::simulation
