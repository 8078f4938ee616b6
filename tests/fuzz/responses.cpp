#include "client/group/member_metadata.h"
#include "messages.h"
#include "protocol/api/consumer_protocol.h"
#include "protocol/api/metadata.h"
#include "protocol/framing.h"

// What a client reads: responses, and the messages that a group's members send each other in them.

namespace beck::fuzz {
namespace {

using namespace protocol;
using client::Assignor;

/// The framing is the same for every API, so one stands for all.
Parser frame_parser() {
  constexpr int32_t correlation_id = 7;
  const MessageKind kind = message_named("MetadataResponse");
  Parser parser{"frame", [kind](ByteView input) {
                  const Version version = kind.version_for(take_byte(input));
                  return is_ok(decode_response<MetadataResponse>(input, version, correlation_id));
                }};
  for (const Version version : kind.versions()) {
    const Outgoing frame = must(encode_response(MetadataResponse(), version, correlation_id));
    parser.seeds.push_back(
        after_byte(version - kind.schema->oldest, frame.bytes.substr(sizeof(int32_t))));
  }
  return parser;
}

bool read_subscription(Assignor assignor, ByteView input) {
  const auto member = client::decode_subscription(assignor, input);
  if (member) {
    const Bytes encoded = must(client::encode_subscription(assignor, *member, member->owned));
    const client::MemberSubscription again = must(client::decode_subscription(assignor, encoded));
    BECK_INVARIANT(again.topics == member->topics && again.owned == member->owned);
    client::MemberSubscription other{.member_id = "other", .topics = {"a", "b"}};
    client::assign(assignor, {*member, std::move(other)}, {{"a", 3}, {"b", 2}});
  }
  return is_ok(member);
}

bool read_assignment(ByteView input) {
  const auto partitions = client::decode_assignment(input);
  BECK_INVARIANT(!partitions || *partitions == must(client::decode_assignment(
                                                   must(client::encode_assignment(*partitions)))));
  return is_ok(partitions);
}

} // namespace

Target responses() {
  const client::PartitionSet owned = {{"a", 0}, {"a", 2}, {"b", 1}};
  Target target = {frame_parser(),
                   message_named("ResponseHeader").parser(),
                   message_named("ConsumerProtocolSubscription").parser(),
                   message_named("ConsumerProtocolAssignment").parser(),
                   {"assignment", read_assignment, {must(client::encode_assignment(owned))}}};
  for (const Assignor assignor :
       {Assignor::range, Assignor::round_robin, Assignor::sticky, Assignor::cooperative_sticky}) {
    const client::MemberSubscription member{.topics = {"a", "b"}, .owned = owned, .generation = 3};
    target.push_back({std::string(name_of(assignor)),
                      std::bind_front(read_subscription, assignor),
                      {must(client::encode_subscription(assignor, member, owned))}});
  }
  for (const MessageKind& kind : messages_ending("Response")) {
    target.push_back(kind.parser());
  }
  return target;
}

} // namespace beck::fuzz
