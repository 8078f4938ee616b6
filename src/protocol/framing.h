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

/// A whole frame, length included.
template <class Header, class Message>
Result<Outgoing> encode_frame(const Header& header, Version header_version, const Message& message,
                              Version version) {
  constexpr size_t usual_size = 256;
  Outgoing out;
  out.bytes.reserve(usual_size);
  out.bytes.resize(sizeof(int32_t));
  BECK_TRY(encode_into(out, header, header_version));
  BECK_TRY(encode_into(out, message, version));
  const int64_t length = out.size() - int64_t{sizeof(int32_t)};
  if (length > INT32_MAX) {
    return failure(ErrorCode::message_too_large, "{} is over 2 GiB", Message::schema.name);
  }
  store_big_endian(out.bytes.data(), static_cast<int32_t>(length));
  return out;
}

template <class Request>
Result<Outgoing> encode_request(const Request& request, Version version, int32_t correlation_id,
                                std::string_view client_id) {
  const RequestHeader header{Request::schema.key, version, correlation_id, std::string(client_id)};
  return encode_frame(header, request_header_version(Request::schema, version), request, version);
}

template <class Response>
Result<Outgoing> encode_response(const Response& response, Version version,
                                 int32_t correlation_id) {
  return encode_frame(ResponseHeader{correlation_id},
                      response_header_version(Response::schema, version), response, version);
}

/// Fails if the frame answers another request. Records in the response point into `frame`.
template <class Response>
Result<Response> decode_response(ByteView frame, Version version, int32_t correlation_id) {
  ByteReader in(frame);
  ResponseHeader header;
  BECK_TRY(decode_into(header, response_header_version(Response::schema, version), in));
  if (header.correlation_id != correlation_id) {
    return failure(ErrorCode::invalid_request, "the answer to request {} came in place of {}'s",
                   header.correlation_id, correlation_id);
  }
  return decode<Response>(in.rest(), version);
}

} // namespace beck::protocol
