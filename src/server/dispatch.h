#pragma once

#include "base/byte_reader.h"
#include "server/call.h"

#include <algorithm>

// From a frame to its handler, on a broker's listeners and on a controller's.

namespace beck::server {

/// An API that is served, at every version of its request's schema.
template <class Services> struct Api {
  const protocol::Schema* schema;
  /// Decodes the body and calls the handler.
  void (*serve)(RequestContext&& context, const Services& services, ByteReader& body);

  constexpr int16_t key() const { return schema->key; }
};

/// Reads the header at the start of `in`. `schema` is null for an API that is not served.
Status read_header(const protocol::Schema* schema, ByteReader& in, protocol::RequestHeader& header);

/// These end a request whose header, or whose body, cannot be understood.
void refuse_header(RequestContext& context, const Error& error);
void refuse_body(RequestContext& context, const Error& error);

/// Hands a request's frame to its row of `apis`, which is sorted by key.
template <class Services>
void dispatch(std::span<const Api<Services>> apis, RequestContext&& context,
              const Services& services, ByteView frame) {
  const auto key = ByteReader(frame).read<int16_t>();
  const auto api = std::ranges::lower_bound(apis, key, {}, &Api<Services>::key);
  const bool is_served = api != apis.end() && api->key() == key;
  ByteReader in(frame);
  if (const Status read = read_header(is_served ? api->schema : nullptr, in, context.header);
      !read) {
    refuse_header(context, read.error());
    return;
  }
  api->serve(std::move(context), services, in);
}

/// Fills in a call's request. If that fails it ends the call, and gives false.
template <class Request, class Services>
bool decode_request(Call<Request, Services>& call, ByteReader& body) {
  const Status decoded = protocol::decode_into(call.request, call.version(), body);
  if (!decoded) {
    refuse_body(call, decoded.error());
  }
  return static_cast<bool>(decoded);
}

} // namespace beck::server
