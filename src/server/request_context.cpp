#include "server/request_context.h"

#include "protocol/api/envelope.h"
#include "protocol/framing.h"

namespace beck::server {

using namespace protocol;

void RequestContext::send(Result<Outgoing> frame, ErrorCode code) {
  if (frame && envelope) {
    frame = encode_response(EnvelopeResponse{frame->bytes.substr(sizeof(int32_t))},
                            envelope->request_api_version, envelope->correlation_id);
  }
  slot.finish(std::move(frame), code);
}

void RequestContext::refuse_envelope(ErrorCode code) {
  BECK_INVARIANT(envelope);
  slot.finish(encode_response(EnvelopeResponse{std::nullopt, code}, envelope->request_api_version,
                              envelope->correlation_id));
}

} // namespace beck::server
