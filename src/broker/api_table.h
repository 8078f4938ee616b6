#pragma once

#include "broker/call.h"

namespace beck::broker {

/// An API that this broker serves, at every version of its request's schema.
struct Api {
  const protocol::Schema* schema;
  /// Decodes the body and calls the handler.
  void (*serve)(Envelope envelope, ByteReader& body);
};

/// The one table behind dispatch, version checks and ApiVersions. It is sorted by key.
std::span<const Api> served_apis();

/// Hands a request's frame to its handler. One that cannot be understood closes the connection.
void dispatch(Envelope envelope, ByteView frame);

} // namespace beck::broker
