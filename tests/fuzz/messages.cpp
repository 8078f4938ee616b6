#include "messages.h"

#include "protocol/codec.h"
#include "protocol/message_list.h"

namespace beck::fuzz {
namespace {

using namespace protocol;

struct Filler {
  void operator()(auto& member, const Field&) { fill(member); }

  template <class T> void fill(T& value) {
    if constexpr (std::is_class_v<T>) {
      T::fields(value, *this);
    } else {
      value = static_cast<T>(1);
    }
  }
  template <class Tag, class T> void fill(Id<Tag, T>& id) { id.value = 1; }
  void fill(Uuid& id) { id = {1, 1}; }
  void fill(std::string& text) { text = "a"; }
  void fill(Records& records) { records.view = "a"; }
  template <class T> void fill(std::optional<T>& value) { fill(*(value = T())); }
  template <class T> void fill(std::vector<T>& items) { fill((items = std::vector<T>(1))[0]); }
};

// Type erasure this early keeps what is compiled for each message small.
Result<Bytes> bytes_of(const Status& encoded, Outgoing& out) {
  BECK_TRY(encoded);
  return std::move(out.bytes);
}

template <class Message> Bytes sample(Version version) {
  Message message;
  Filler().fill(message);
  Outgoing out;
  return must(bytes_of(encode_into(out, message, version), out));
}

template <class Message> Result<Bytes> recode(ByteView bytes, Version version) {
  Message message;
  ByteReader in(bytes);
  Outgoing out;
  const Status decoded = decode_into(message, version, in);
  return bytes_of(decoded ? encode_into(out, message, version) : decoded, out);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type.
#define BECK_MESSAGE_KIND(Message) {&Message::schema, sample<Message>, recode<Message>},
constexpr MessageKind kinds[] = {BECK_ALL_MESSAGES(BECK_MESSAGE_KIND)};

} // namespace

std::vector<Version> MessageKind::versions() const {
  std::vector<Version> all;
  for (Version version = schema->oldest; version <= schema->newest; ++version) {
    all.push_back(version);
  }
  return all;
}

Version MessageKind::version_for(uint8_t byte) const {
  return static_cast<Version>(schema->oldest + byte % (schema->newest - schema->oldest + 1));
}

bool MessageKind::round_trips(ByteView bytes, Version version) const {
  const Result<Bytes> once = recode(bytes, version);
  BECK_INVARIANT(!once || must(recode(*once, version)) == *once);
  return is_ok(once);
}

Parser MessageKind::parser() const {
  Parser made{std::string(schema->name), [kind = *this](ByteView input) {
                const Version version = kind.version_for(take_byte(input));
                return kind.round_trips(input, version);
              }};
  for (const Version version : versions()) {
    const Bytes whole = sample(version);
    BECK_INVARIANT(must(recode(whole, version)) == whole);
    made.seeds.push_back(after_byte(version - schema->oldest, whole));
  }
  return made;
}

std::vector<MessageKind> messages_ending(std::string_view suffix) {
  std::vector<MessageKind> found;
  std::ranges::copy_if(kinds, std::back_inserter(found), [&](const MessageKind& kind) {
    return kind.schema->name.ends_with(suffix);
  });
  return found;
}

MessageKind message_named(std::string_view name) {
  const auto* found =
      std::ranges::find(kinds, name, [](const MessageKind& kind) { return kind.schema->name; });
  BECK_INVARIANT(found != std::end(kinds));
  return *found;
}

} // namespace beck::fuzz
