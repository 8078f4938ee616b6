#pragma once

#include "protocol/api/headers.h"
#include "protocol/codec.h"

// A frame is a four-byte length, a header and a message. The views here exclude the length.

namespace beck::protocol {

/// `schema` is that of the request or the response, whichever is being framed.
constexpr Version request_header_version(const Schema& schema, Version version) {
  return schema.is_flexible(version) ? 2 : 1;
}

/// ApiVersions keeps the oldest header, so that a client can read it before it knows any version.
constexpr Version response_header_version(const Schema& schema, Version version) {
  constexpr int16_t api_versions_key = 18;
  return schema.is_flexible(version) && schema.key != api_versions_key ? 1 : 0;
}

/// A message of any type, so that framing is compiled once. The message outlives it.
struct AnyMessage {
  template <class Message>
  AnyMessage(const Message& typed)
      : schema(Message::schema), message(&typed), encode(encode_as<Message>) {}

  template <class Message>
  static Status encode_as(Outgoing& out, const void* message, Version version) {
    return encode_into(out, *static_cast<const Message*>(message), version);
  }

  const Schema& schema;
  const void* message;
  Status (*encode)(Outgoing& out, const void* message, Version version);
};

// These give a whole frame, length included.
Result<Outgoing> encode_request(const AnyMessage& request, Version version, int32_t correlation_id,
                                std::string_view client_id);
Result<Outgoing> encode_response(const AnyMessage& response, Version version,
                                 int32_t correlation_id);

/// Reads a response's header from `in`. It fails if the frame answers another request.
Status skip_response_header(ByteReader& in, const Schema& schema, Version version,
                            int32_t correlation_id);

/// Records in the response point into `frame`.
template <class Response>
Result<Response> decode_response(ByteView frame, Version version, int32_t correlation_id) {
  ByteReader in(frame);
  BECK_TRY(skip_response_header(in, Response::schema, version, correlation_id));
  return decode<Response>(in.rest(), version);
}

} // namespace beck::protocol
