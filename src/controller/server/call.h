#pragma once

#include "broker/call.h"
#include "controller/quorum_thread.h"

namespace beck::broker {

/// The parts of a controller that its handlers call, from any thread.
struct ControllerServices {
  NodeId node_id;
  std::string cluster_id;
  /// The node's own, as it was started with.
  Properties settings;
  controller::QuorumThread& quorum;
  const security::Authorizer& authorizer;
};

/// A request that has come to a controller.
struct ControllerArrival : Arrival {
  const ControllerServices& services;
  /// Set if a broker has passed it on for a client (KIP-590). `header`, `access` and the peer's
  /// principal are then the client's.
  std::optional<protocol::RequestHeader> envelope;

  /// Answers with a whole frame, inside the envelope if there is one.
  void finish(Result<Outgoing> frame);
  /// For the broker that passed it on to deal with.
  void refuse_envelope(ErrorCode code);
};

template <class Request> struct ControllerCall : ControllerArrival {
  Request request;

  void reply(const typename Request::Response& response) {
    finish(protocol::encode_response(response, version(), header.correlation_id));
  }
};

} // namespace beck::broker
