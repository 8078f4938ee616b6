#include "server/dispatch.h"

#include "server/api_listing.h"

namespace beck::server {

using namespace protocol;

Status read_header(const Schema* schema, ByteReader& in, RequestHeader& header) {
  // The header's own version follows from its first two fields.
  ByteReader peek = in;
  const auto key = peek.read<int16_t>();
  const auto version = peek.read<Version>();
  if (peek.failed() || schema == nullptr) {
    return failure("beck does not serve the API with the key {} on this listener", key);
  }
  BECK_TRY(decode_into(header, request_header_version(*schema, version), in));
  if (!schema->has(version)) {
    return failure(ErrorCode::unsupported_version,
                   "it sent {} version {}, and beck, like Kafka 4, serves {} to {}", schema->name,
                   version, schema->oldest, schema->newest);
  }
  return {};
}

void refuse_header(RequestContext& context, const Error& error) {
  const Schema& schema = ApiVersionsRequest::schema;
  if (context.envelope) {
    context.refuse_envelope(ErrorCode::unsupported_version);
  } else if (error.code == ErrorCode::unsupported_version &&
             context.header.request_api_key == schema.key) {
    // In the oldest version, so that the client can try again with one that is served (KIP-511).
    const ApiVersionsResponse response{error.code, {advertised(schema)}};
    context.slot.finish(encode_response(response, 0, context.header.correlation_id));
  } else {
    context.fail(error);
  }
}

void refuse_body(RequestContext& context, const Error& error) {
  context.envelope ? context.refuse_envelope(ErrorCode::invalid_request) : context.fail(error);
}

} // namespace beck::server
