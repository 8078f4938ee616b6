// Lets a test hold beck's codec against Kafka's. With no input it lists every declared message as
// "NAME KEY OLDEST NEWEST". For each line "NAME VERSION BASE64" it decodes the bytes and prints
// "BASE64 JSON" of what it read; "-" for the bytes stands for a default-constructed message.

#include "base/text.h"
#include "protocol/codec.h"
#include "protocol/json_printer.h"
#include "protocol/message_list.h"

#include <iostream>

namespace beck::protocol {
namespace {

template <class Message> Result<std::string> mirror(Version version, std::string_view base64) {
  const Bytes bytes = decode_base64(base64).value_or("");
  Message message;
  ByteReader in(bytes);
  if (base64 != "-") {
    BECK_TRY(decode_into(message, version, in));
  }
  BECK_ASSIGN(const Bytes encoded, encode(message, version));
  std::string line;
  append_base64(line, encoded);
  line += ' ';
  JsonWriter json(line);
  JsonPrinter(json, version, {.has_every_field = true}).print_struct(message);
  return line;
}

struct Declared {
  Schema schema;
  Result<std::string> (*mirror)(Version, std::string_view);
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type.
#define BECK_DECLARED(Message) Declared{Message::schema, mirror<Message>},
constexpr Declared declared[] = {BECK_ALL_MESSAGES(BECK_DECLARED)};

Result<std::string> answer(std::string_view line) {
  const auto words = split(line, ' ');
  for (const Declared& each : declared) {
    if (words.size() == 3 && each.schema.name == words[0]) {
      return each.mirror(parse_number<Version>(words[1]).value_or(-1), words[2]);
    }
  }
  return failure("no such message");
}

} // namespace
} // namespace beck::protocol

int main() {
  bool had_input = false;
  for (std::string line; std::getline(std::cin, line); had_input = true) {
    const auto answer = beck::protocol::answer(line);
    std::cout << (answer ? *answer : "error " + answer.error().message) << '\n';
  }
  for (const auto& [schema, mirror] : beck::protocol::declared) {
    if (!had_input) {
      std::cout << fmt::format("{} {} {} {}\n", schema.name, schema.key, schema.oldest,
                               schema.newest);
    }
  }
}
