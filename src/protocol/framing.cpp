#include "protocol/framing.h"

namespace beck::protocol {
namespace {

Result<Outgoing> encode_frame(const AnyMessage& header, Version header_version,
                              const AnyMessage& body, Version version) {
  constexpr size_t usual_size = 256;
  Outgoing out;
  out.bytes.reserve(usual_size);
  out.bytes.resize(sizeof(int32_t));
  BECK_TRY(header.encode(out, header.message, header_version));
  BECK_TRY(body.encode(out, body.message, version));
  const int64_t length = out.size() - int64_t{sizeof(int32_t)};
  if (length > INT32_MAX) {
    return failure(ErrorCode::message_too_large, "{} is over 2 GiB", body.schema.name);
  }
  store_big_endian(out.bytes.data(), static_cast<int32_t>(length));
  return out;
}

} // namespace

Result<Outgoing> encode_request(const AnyMessage& request, Version version, int32_t correlation_id,
                                std::string_view client_id) {
  const RequestHeader header{request.schema.key, version, correlation_id, std::string(client_id)};
  return encode_frame(header, request_header_version(request.schema, version), request, version);
}

Result<Outgoing> encode_response(const AnyMessage& response, Version version,
                                 int32_t correlation_id) {
  return encode_frame(ResponseHeader{correlation_id},
                      response_header_version(response.schema, version), response, version);
}

Status skip_response_header(ByteReader& in, const Schema& schema, Version version,
                            int32_t correlation_id) {
  ResponseHeader header;
  BECK_TRY(decode_into(header, response_header_version(schema, version), in));
  if (header.correlation_id != correlation_id) {
    return failure(ErrorCode::invalid_request, "the answer to request {} came in place of {}'s",
                   header.correlation_id, correlation_id);
  }
  return {};
}

} // namespace beck::protocol
