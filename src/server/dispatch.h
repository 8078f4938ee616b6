#pragma once

#include "broker/call.h"

#include <algorithm>

// From a frame to its handler, on a broker's listeners and on a controller's.

namespace beck::broker {

/// An API that is served, at every version of its request's schema.
template <class Context> struct Api {
  const protocol::Schema* schema;
  /// Decodes the body and calls the handler.
  void (*serve)(Context context, ByteReader& body);

  constexpr int16_t key() const { return schema->key; }
};

/// `apis` is sorted by key. Null if it lacks the one that `frame` is for.
template <class Context>
const Api<Context>* api_for(std::span<const Api<Context>> apis, ByteView frame) {
  const auto key = ByteReader(frame).read<int16_t>();
  const auto found = std::ranges::lower_bound(apis, key, {}, &Api<Context>::key);
  return found != apis.end() && found->key() == key ? &*found : nullptr;
}

/// Reads the header at the start of `in`. `schema` is null for an API that is not served.
Status read_header(const protocol::Schema* schema, ByteReader& in, protocol::RequestHeader& header);

/// Ends a request whose header was refused.
void refuse(Arrival& arrival, const Error& error);

/// Hands a request's frame to its handler. One that cannot be understood closes the connection.
template <class Context>
void dispatch(std::span<const Api<Context>> apis, Context context, ByteView frame) {
  const Api<Context>* api = api_for(apis, frame);
  ByteReader in(frame);
  if (const Status read = read_header(api ? api->schema : nullptr, in, context.header); !read) {
    refuse(context, read.error());
    return;
  }
  api->serve(std::move(context), in);
}

} // namespace beck::broker
