#include "inspect/record_json.h"

#include "base/text.h"
#include "metadata/record.h"
#include "protocol/api/consumer_protocol.h"
#include "protocol/codec.h"
#include "protocol/json_printer.h"
#include "protocol/records/record_list.h"
#include "protocol/records/share_state_records.h"
#include "protocol/records/transaction_records.h"
#include "protocol/topic_name.h"

#include <algorithm>

namespace beck::inspect {
namespace {

using namespace protocol;

/// Reads one message and prints it.
struct Decoder {
  const Schema* schema;
  Status (*print)(ByteReader& in, Version version, JsonWriter& json);
};

template <class Message> bool print_versioned(JsonWriter& json, ByteView bytes) {
  const auto message = decode_versioned<Message>(bytes);
  if (message) {
    JsonPrinter(json, ByteReader(bytes).read<Version>()).print_struct(*message);
  }
  return static_cast<bool>(message);
}

bool expand_consumer_field(JsonWriter& json, std::string_view field, ByteView bytes) {
  return field == "Subscription" ? print_versioned<ConsumerProtocolSubscription>(json, bytes)
                                 : print_versioned<ConsumerProtocolAssignment>(json, bytes);
}

template <class Message, bool expands = true>
Status print(ByteReader& in, Version version, JsonWriter& json) {
  Message message;
  BECK_TRY(decode_into(message, version, in));
  JsonPrinter::Style style{};
  if constexpr (expands && std::is_same_v<Message, GroupMetadataValue>) {
    style.expand = message.protocol_type == "consumer" ? expand_consumer_field : nullptr;
  }
  JsonPrinter(json, version, style).print_struct(message);
  return {};
}

template <class Message> constexpr Decoder decoder{&Message::schema, print<Message>};

constexpr Decoder unexpanded_group_decoder{&GroupMetadataValue::schema,
                                           print<GroupMetadataValue, false>};

template <class... Messages>
constexpr std::array<Decoder, sizeof...(Messages)> decoders_of(const std::variant<Messages...>*) {
  return {decoder<Messages>...};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define BECK_DECODER(Message) decoder<Message>,
#define BECK_DECODER_PAIR(X, Name) {X(Name##Key) X(Name##Value)},
// NOLINTEND(bugprone-macro-parentheses)

constexpr auto own_metadata_decoders = decoders_of(static_cast<metadata::Record*>(nullptr));
constexpr Decoder foreign_metadata_decoders[] = {BECK_FOREIGN_METADATA_RECORDS(BECK_DECODER)};

/// The oldest key's value is the first version of the newer one's.
constexpr std::pair<Decoder, Decoder> group_decoders[] = {
    {decoder<LegacyOffsetCommitKey>, decoder<OffsetCommitValue>},
    {decoder<OffsetCommitKey>, decoder<OffsetCommitValue>},
    {decoder<GroupMetadataKey>, decoder<GroupMetadataValue>},
    BECK_FOREIGN_GROUP_RECORDS(BECK_DECODER_PAIR, BECK_DECODER)};

constexpr std::pair<Decoder, Decoder> share_state_decoders[] = {
    {decoder<ShareSnapshotKey>, decoder<ShareSnapshotValue>},
    {decoder<ShareUpdateKey>, decoder<ShareUpdateValue>}};

constexpr std::pair<Decoder, Decoder> transaction_decoders[] = {
    {decoder<TransactionLogKey>, decoder<TransactionLogValue>}};

const Decoder* find_metadata_decoder(uint32_t type) {
  for (const std::span<const Decoder> table :
       {std::span<const Decoder>(own_metadata_decoders), {foreign_metadata_decoders}}) {
    for (const Decoder& each : table) {
      if (std::cmp_equal(each.schema->key, type)) {
        return &each;
      }
    }
  }
  return nullptr;
}

/// "NO_OP_RECORD" for "NoOpRecord".
std::string constant_name(std::string_view name) {
  std::string words;
  for (const char letter : name) {
    words += letter >= 'A' && letter <= 'Z' && !words.empty() ? "_" : "";
    words += letter;
  }
  return to_upper(words);
}

/// Java writes the digits of an escape such as \u001B in upper case.
std::string with_java_escapes(std::string json) {
  for (size_t at = json.find('\\'); at != std::string::npos; at = json.find('\\', at + 2)) {
    if (json[at + 1] == 'u') {
      json.replace(at + 2, 4, to_upper(json.substr(at + 2, 4)));
    }
  }
  return json;
}

/// {"LABEL":"NUMBER","data":{...}}
Result<std::string> labelled(std::string_view label, int16_t number, const Decoder& contents,
                             Version version, ByteReader& in) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key(label).string(std::to_string(number)).key("data");
  BECK_TRY(contents.print(in, version, json));
  json.end_object();
  return with_java_escapes(std::move(text));
}

} // namespace

Result<std::string> metadata_record_json(ByteView value) {
  ByteReader in(value);
  const uint32_t frame = in.read_unsigned_varint();
  const uint32_t type = in.read_unsigned_varint();
  const uint32_t version = in.read_unsigned_varint();
  if (in.failed() || frame != 1 || version > INT16_MAX) {
    return failure("it is not a record of the metadata log");
  }
  const Decoder* contents = find_metadata_decoder(type);
  if (contents == nullptr) {
    return failure("the metadata log has no record type {} in Kafka 4.3", type);
  }
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("type").string(constant_name(contents->schema->name));
  json.key("version").number(version).key("data");
  BECK_TRY(contents->print(in, static_cast<Version>(version), json));
  if (in.remaining() > 0) {
    return failure("{} bytes follow the {}", in.remaining(), contents->schema->name);
  }
  json.end_object();
  return with_java_escapes(std::move(text));
}

Result<GroupRecordJson> coordinator_record_json(std::string_view topic, ByteView key,
                                                std::optional<ByteView> value,
                                                bool keeps_member_bytes) {
  using Table = std::span<const std::pair<Decoder, Decoder>>;
  const Table decoders = topic == transaction_state_topic ? Table(transaction_decoders)
                         : topic == share_state_topic     ? Table(share_state_decoders)
                                                          : Table(group_decoders);
  ByteReader key_in(key);
  GroupRecordJson record{key_in.read<int16_t>()};
  if (key_in.failed()) {
    return failure("its key is not one of {}", topic);
  }
  const auto found = std::ranges::find(decoders, record.type,
                                       [](const auto& pair) { return pair.first.schema->key; });
  if (found == decoders.end()) {
    return record;
  }
  BECK_ASSIGN(record.key, labelled("type", record.type, found->first, 0, key_in));
  if (value) {
    ByteReader in(*value);
    const auto version = in.read<Version>();
    BECK_ASSIGN(record.value,
                labelled("version", version,
                         keeps_member_bytes && found->second.schema == &GroupMetadataValue::schema
                             ? unexpanded_group_decoder
                             : found->second,
                         version, in));
  }
  return record;
}

} // namespace beck::inspect
