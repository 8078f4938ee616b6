#include "base/exit_status.h"
#include "pipeline/formats/formatter.h"
#include "pipeline/formats/java_text.h"

#include <doctest/doctest.h>

namespace beck::pipeline {
namespace {

using namespace std::string_view_literals;

/// The text of a record without headers, or "error: " and the message.
std::string text_of(const Result<Formatter>& formatter, std::optional<ByteView> key,
                    std::optional<ByteView> value) {
  const TopicPartition partition{"orders", 2};
  client::ConsumedRecord record;
  record.partition = &partition;
  record.offset = Offset(5);
  record.timestamp = 1'000;
  record.key = key;
  record.value = value;
  std::string out;
  const Status formatted = append_formatted(*formatter, record, out);
  return formatted ? out : out + "error: " + formatted.error().message;
}

Result<Formatter> kafka_formatter(Properties given) {
  PluginProperties properties(std::move(given));
  return make_kafka_formatter("", properties, false);
}

TEST_CASE("Kafka's formatter prints the chosen columns in its own order") {
  CHECK(text_of(kafka_formatter({}), "k", "v") == "v\n");
  CHECK(text_of(kafka_formatter(
                    {{"print.key", "true"}, {"print.offset", "true"}, {"print.headers", "true"}}),
                std::nullopt, "v") == "Offset:5\tNO_HEADERS\tnull\tv\n");
}

TEST_CASE("a record that cannot be printed leaves nothing in the output, and is named") {
  const auto formatter = kafka_formatter(
      {{"print.key", "true"},
       {"value.deserializer", "org.apache.kafka.common.serialization.IntegerDeserializer"}});
  CHECK(text_of(formatter, "k", "\0\0\1\0"sv) == "k\t256\n");
  CHECK(text_of(formatter, "k", "v") == "error: cannot print offset 5 of orders-2: its value: it "
                                        "has 1 bytes, and the deserializer needs 4");
}

TEST_CASE("a template has kcat's tokens and escapes, and an unknown token is a usage error") {
  CHECK(text_of(make_template_formatter(R"(%t/%p@%o %K %s 100%%\n)", false), std::nullopt, "v") ==
        "orders/2@5 -1 v 100%\n");
  CHECK(exit_status_of(make_template_formatter("%z", false).error()) == exit_usage);
}

TEST_CASE("on a terminal a record's control characters are escaped, and the template's are not") {
  CHECK(text_of(make_template_formatter(R"(%s\n)", true), "k", "\x1b[2J\n\xff") ==
        "\\x1b[2J\\n\\xff\n");
}

TEST_CASE("JSON tells a null from an empty text") {
  CHECK(text_of(make_json_formatter(false), std::nullopt, "") ==
        R"({"topic":"orders","partition":2,"offset":5,"timestamp":1000,"key":null,"value":"",)"
        "\"headers\":[]}\n");
}

TEST_CASE("broken UTF-16 is replaced as Java replaces it") {
  const auto decoded = [](ByteView bytes, Charset charset) {
    std::string out;
    REQUIRE(append_decoded(out, bytes, charset));
    return out;
  };
  CHECK(decoded("\xff\xfez\0"sv, Charset::utf16) == "z");
  CHECK(decoded("\xd8\x3d\0y\0z"sv, Charset::utf16) == "\uFFFDz");
  CHECK(decoded("\0\xdey\0z"sv, Charset::utf16_little) == "\uFFFDy\uFFFD");
  CHECK(decoded("\0z\xd8\x3d\xde"sv, Charset::utf16_big) == "z\uFFFD");
}

} // namespace
} // namespace beck::pipeline
