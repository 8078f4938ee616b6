#pragma once

#include "base/address.h"
#include "protocol/api/headers.h"
#include "security/access.h"
#include "server/reply_slot.h"
#include "server/request_quotas.h"

namespace beck::server {

/// What is known of a connection's other end.
struct Peer {
  std::string listener_name;
  /// The node that it is connected to, and where it is told that this node is.
  NodeId broker_id;
  Address broker_address;
  /// As Java prints it: "/127.0.0.1".
  std::string host;
  /// No other connection to this server has had the same.
  uint64_t connection = 0;
  std::shared_ptr<const security::Principal> principal;
};

/// A request that has come to a broker or a controller, apart from its body.
struct RequestContext {
  std::shared_ptr<const Peer> peer;
  protocol::RequestHeader header;
  ReplySlot slot;
  security::Access access;
  /// Null if there are no quotas.
  std::shared_ptr<RequestQuotas> quotas;
  /// When the connection's last request was answered, on the steady clock, if that was of the same
  /// API. Otherwise 0.
  int64_t sent_after_ns = 0;
  /// The header of the Envelope request, if a broker has forwarded this one for a client (KIP-590).
  /// `header`, `access` and the peer's principal are then the client's.
  std::unique_ptr<const protocol::RequestHeader> envelope;

  protocol::Version version() const { return header.request_api_version; }
  void waive_quotas() const {
    if (quotas) {
      quotas->waive();
    }
  }

  /// Answers with a whole frame, inside the envelope if there is one. `code` is only counted.
  void send(Result<Outgoing> frame, ErrorCode code);
  /// Ends the request with no answer: closes the connection, and logs why.
  void fail(const Error& error) { slot.finish(error); }
  /// Answers the envelope alone, with an error for the broker that sent it to deal with.
  void refuse_envelope(ErrorCode code);
};

} // namespace beck::server
