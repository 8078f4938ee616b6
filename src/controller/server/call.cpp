#include "controller/server/call.h"

#include "protocol/api/envelope.h"

namespace beck::broker {

using namespace protocol;

void ControllerArrival::finish(Result<Outgoing> frame) {
  if (frame && envelope) {
    frame = encode_response(EnvelopeResponse{frame->bytes.substr(sizeof(int32_t))},
                            envelope->request_api_version, envelope->correlation_id);
  }
  slot.finish(std::move(frame));
}

void ControllerArrival::refuse_envelope(ErrorCode code) {
  BECK_INVARIANT(envelope);
  slot.finish(encode_response(EnvelopeResponse{std::nullopt, code}, envelope->request_api_version,
                              envelope->correlation_id));
}

} // namespace beck::broker
