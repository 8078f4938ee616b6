#include "messages.h"
#include "protocol/framing.h"
#include "server/dispatch.h"

// A frame as a listener reads it: the header, and then the request at the header's version.

namespace beck::fuzz {
namespace {

using namespace protocol;

bool read_request(const MessageKind& kind, ByteView frame) {
  const bool is_served = ByteReader(frame).read<int16_t>() >= 0;
  ByteReader in(frame);
  RequestHeader header;
  return server::read_header(is_served ? kind.schema : nullptr, in, header) &&
         kind.round_trips(in.rest(), header.request_api_version);
}

Parser request_parser(const MessageKind& kind) {
  const Schema& schema = *kind.schema;
  Parser parser{std::string(schema.name), std::bind_front(read_request, kind)};
  for (const Version version : kind.versions()) {
    const RequestHeader header{schema.key, version, 1, "client"};
    parser.seeds.push_back(must(encode(header, request_header_version(schema, version))) +
                           kind.sample(version));
  }
  return parser;
}

} // namespace

Target requests() {
  Target target = {message_named("RequestHeader").parser(),
                   message_named("DefaultPrincipalData").parser()};
  std::ranges::transform(messages_ending("Request"), std::back_inserter(target), request_parser);
  return target;
}

} // namespace beck::fuzz
