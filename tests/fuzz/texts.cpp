#include "base/base64.h"
#include "base/readable.h"
#include "base/text_encoding.h"
#include "base/uuid.h"
#include "client/admin/partition_filter.h"
#include "cmd/cli/quantities.h"
#include "cmd/cli/subcommand.h"
#include "cmd/cli/time_flag.h"
#include "parser.h"
#include "pipeline/formats/formatter.h"
#include "pipeline/input/csv_parser.h"
#include "pipeline/input/key_field_parser.h"
#include "pipeline/input/record_parser.h"
#include "pipeline/input/splitter.h"
#include "pipeline/input/text_decoder.h"
#include "pipeline/search/field_test.h"
#include "record/batch_builder.h"

// What people type or pipe in: consume's formats, produce's input, times and command lines.

namespace beck::fuzz {
namespace {

using namespace cmd;
using namespace pipeline;
using namespace std::string_literals;

const Subcommand& subcommand() {
  static constexpr Flag flags[] = {
      {.name = "config", .value = "FILE"},
      {.name = "property", .letter = 'X', .value = "KEY=VALUE", .repeats = true},
      {.name = "timeout", .letter = 't', .value = "TIME"},
      {.name = "count", .letter = 'n', .value = "N"},
      {.name = "wait", .value = "N", .takes_if = [](auto word) { return word == "1"; }},
      {.name = "exit", .letter = 'e'},
      {.name = "list", .is_action = true},
      {.name = "create", .is_action = true}};
  static const Subcommand declared{
      .name = "fuzz", .flag_groups = {{"Flags", flags}}, .max_operands = 1, .takes_command = true};
  return declared;
}

/// A line for each, as KEY=VALUE.
PluginProperties properties_in(ByteView lines) {
  Properties properties;
  for (const std::string_view line : split(lines, '\n')) {
    if (auto property = parse_property(line)) {
      properties.insert(*std::move(property));
    }
  }
  return PluginProperties(std::move(properties));
}

/// Formats a record whose key, value and header are the parts of `input`. An empty key is null.
Result<std::string> format(const Formatter& formatter, ByteView input) {
  const ByteView key = take_part(input);
  const ByteView value = take_part(input);
  const record::Header headers[] = {{take_part(input), input}, {"null", std::nullopt}};
  record::BatchBuilder builder;
  builder.append({now_ms, key.empty() ? std::nullopt : std::optional(key), value, headers});
  const Buffer batch = std::move(builder).finish();
  Buffer scratch;
  const TopicPartition partition{"orders", 1};
  client::ConsumedRecord record;
  record.partition = &partition;
  BECK_INVARIANT(
      must(record::RecordReader::open(record::Batch(batch.view()), scratch)).next(record));
  std::string text;
  BECK_TRY(formatter(record, text));
  return text;
}

bool format_by_template(ByteView input) {
  const bool is_terminal = take_byte(input) % 2 == 1;
  const ByteView pattern = take_part(input);
  const auto formatter = make_template_formatter(pattern, is_terminal);
  if (formatter) {
    const std::string text = must(format(*formatter, input));
    const bool may_have_escape = !is_terminal || pattern.find_first_of("\\\x1b") != pattern.npos;
    BECK_INVARIANT(may_have_escape || text.find('\x1b') == text.npos);
  }
  return is_ok(formatter);
}

bool format_as_kafka(ByteView input) {
  const bool is_terminal = take_byte(input) % 2 == 1;
  PluginProperties properties = properties_in(take_part(input));
  const auto formatter = make_kafka_formatter("", properties, is_terminal);
  return formatter && format(*formatter, input);
}

/// `produce --json` reads back what `consume --json` prints.
bool format_as_json(ByteView input) {
  const bool is_terminal = take_byte(input) % 2 == 1;
  const std::string line = must(format(make_json_formatter(is_terminal), input));
  const auto parser = make_json_parser({.keeps_partition = true});
  client::ProducerRecord record;
  std::vector<record::Header> headers;
  must(parser->parse(line, record, headers));
  BECK_INVARIANT(record.contents.key.value_or("") == take_part(input));
  BECK_INVARIANT(record.contents.value == take_part(input));
  BECK_INVARIANT(headers.size() == 2 && headers[0].key == take_part(input));
  BECK_INVARIANT(headers[0].value == input && !headers[1].value);
  return true;
}

/// The quick look of --where never rules out a value that passes.
bool test_field(ByteView input) {
  const auto test = FieldTest::parse(take_part(input));
  const bool may_hold = test && test->may_hold_in(input);
  JsonDocument document;
  const auto root = document.parse(input);
  const JsonValue* field = test && root ? test->field_in(**root) : nullptr;
  BECK_INVARIANT(may_hold || field == nullptr || !test->holds_for(field->kind, field->text));
  return field != nullptr;
}

bool parse_with(RecordParser& parser, ByteView line) {
  client::ProducerRecord record;
  std::vector<record::Header> headers;
  if (!parser.parse(line, record, headers)) {
    return false;
  }
  // This reads every view.
  record.contents.headers = headers;
  record::BatchBuilder().append(record.contents);
  return true;
}

bool parse_line(ByteView input) {
  PluginProperties properties = properties_in(take_part(input));
  const auto parser = make_line_parser(properties, true);
  return parser && parse_with(**parser, input);
}

bool parse_json(ByteView input) {
  return parse_with(*make_json_parser({.keeps_partition = true}), input);
}

bool parse_keyed_json(ByteView input) {
  const auto path = JsonPath::parse(take_part(input));
  if (!path) {
    return false;
  }
  KeyFieldParser parser({.path = *path});
  return parse_with(parser, input);
}

/// Each row that is taken is JSON. The first byte says what a schema takes for the cells.
bool parse_csv(ByteView input) {
  const unsigned bits = take_byte(input);
  const auto has = [bits](int bit) { return (bits >> bit) % 2 == 1; };
  const schema::ValueKinds kinds{has(0), has(1), has(2), has(3), has(4), has(5)};
  CsvParsing options;
  if (bits != 0) {
    options.column_kinds = [kinds](std::string_view) { return kinds; };
  }
  if (has(6)) {
    options.key_column = "id";
    options.key_kinds = kinds;
  }
  CsvSplitter rows(mebibyte, {});
  const auto parser = make_csv_parser(rows, std::move(options));
  bool has_record = false;
  while (const auto item = rows.next(input, true)) {
    client::ProducerRecord record;
    std::vector<record::Header> headers;
    if (item->status && parser->parse(item->text, record, headers)) {
      const auto parsed = JsonDocument().parse(record.contents.value.value_or(""));
      BECK_INVARIANT(parsed || parsed.error().message.ends_with("deep"));
      has_record = true;
    }
  }
  return has_record;
}

/// Each item's number and text, or nothing for a faulty one.
using Items = std::vector<std::pair<int64_t, std::optional<std::string>>>;

Items split_stream(Splitter& splitter, ByteView stream, size_t block_bytes) {
  Items items;
  Bytes pending;
  for (bool is_last = false; !is_last;) {
    pending += stream.substr(0, block_bytes);
    is_last = stream.empty();
    stream.remove_prefix(std::min(block_bytes, stream.size()));
    std::string_view rest = pending;
    while (const auto item = splitter.next(rest, is_last)) {
      items.emplace_back(item->number, item->status ? std::optional(item->text) : std::nullopt);
    }
    pending = Bytes(rest);
  }
  return items;
}

/// The items do not depend on where the stream is cut into blocks, unless one is over the limit.
bool split_with(const std::function<std::unique_ptr<Splitter>(size_t)>& make, ByteView input) {
  const size_t block_bytes = 1 + take_byte(input);
  const size_t max_bytes = take_byte(input);
  split_stream(*make(max_bytes), input, block_bytes);
  const Items items = split_stream(*make(mebibyte), input, block_bytes);
  BECK_INVARIANT(items == split_stream(*make(mebibyte), input, mebibyte));
  return !items.empty() && items[0].second;
}

bool split_at_delimiter(ByteView input) {
  const std::string delimiter(take_part(input));
  return split_with(std::bind_front(make_delimiter_splitter, delimiter), input);
}

std::optional<Bytes> decode_stream(ByteView stream, size_t block_bytes) {
  TextDecoder decoder(true);
  Buffer text;
  for (size_t at = 0; at < stream.size(); at += block_bytes) {
    if (!decoder.decode(stream.substr(at, block_bytes), false, text)) {
      return std::nullopt;
    }
  }
  return decoder.decode("", true, text) ? std::optional(Bytes(text.view())) : std::nullopt;
}

bool decode_encoding(ByteView input) {
  const size_t block_bytes = 1 + take_byte(input);
  const auto in_blocks = decode_stream(input, block_bytes);
  const auto at_once = decode_stream(input, mebibyte);
  // Only the first block is judged for whether it looks like UTF-16 without a mark.
  const bool has_mark = input.starts_with("\xff\xfe") || input.starts_with("\xfe\xff");
  BECK_INVARIANT(in_blocks == at_once || (!has_mark && (!in_blocks || !at_once)));
  std::string mended;
  append_as_utf8(mended, input);
  BECK_INVARIANT(is_utf8(mended) && is_utf8(input) == (mended == input));
  BECK_INVARIANT(is_utf8(latin1_to_utf8(input)));
  java_hash_code(input);
  utf16_size(input);
  split_lines(input);
  return is_ok(decode_text(input));
}

bool read_time(ByteView input) {
  constexpr int64_t start_of_10000_ms = 253'402'300'800'000;
  parse_iso_time(input);
  const auto time_ms = parse_time_flag("from", input, now_ms);
  if (time_ms) {
    BECK_INVARIANT(*time_ms >= 0);
    const std::string printed = iso_time(*time_ms);
    BECK_INVARIANT(*time_ms >= start_of_10000_ms || parse_iso_time(printed) == time_ms);
  }
  return time_ms.has_value();
}

bool read_duration(ByteView input) {
  const auto iso_ms = parse_iso_duration(input);
  const auto duration_ms = parse_duration(input);
  BECK_INVARIANT(!iso_ms || iso_ms == duration_ms);
  if (duration_ms >= 0) {
    std::string printed = readable_duration(*duration_ms);
    std::erase(printed, ' ');
    const auto rounded_ms = parse_duration(printed);
    BECK_INVARIANT(rounded_ms && *rounded_ms <= *duration_ms);
  }
  return duration_ms.has_value();
}

bool read_base64(ByteView input) {
  for (const Base64 alphabet : {Base64::standard, Base64::url}) {
    std::string text;
    append_base64(text, input, alphabet);
    BECK_INVARIANT(decode_base64(text, alphabet) == input);
  }
  const auto id = Uuid::parse(input);
  BECK_INVARIANT(!id || Uuid::parse(id->to_string()) == id);
  return decode_base64(input).has_value();
}

bool read_partitions(ByteView input) {
  std::ignore = client::parse_partition_list(input);
  const auto ranges = client::parse_partition_ranges(input);
  return ranges && std::ranges::any_of(*ranges, [](const client::PartitionRange& range) {
           return range.contains({"orders", 1});
         });
}

bool read_command_line(ByteView input) {
  std::vector<std::string> words;
  while (!input.empty()) {
    words.emplace_back(take_part(input));
  }
  const auto arguments = Arguments::parse(subcommand(), words);
  return arguments && duration_flag(*arguments, "timeout") &&
         arguments->number<int32_t>("count", 1) && arguments->properties("property");
}

std::vector<Bytes> kafka_format_seeds() {
  const auto seed = [](const std::string& properties, const Bytes& value) {
    return after_byte(1, joined({properties, "key", value, "name", "value"}));
  };
  const std::string package = "org.apache.kafka.common.serialization.";
  const auto deserializer = [&](std::string_view type) {
    return fmt::format("value.deserializer={}{}Deserializer\n", package, type);
  };
  std::vector<Bytes> seeds = {
      seed("print.timestamp=true\nprint.partition=true\nprint.offset=true\nprint.delivery=true\n"
           "print.epoch=true\nprint.headers=true\nprint.key=true\nkey.separator=,\nnull.literal=-",
           "value"),
      seed(deserializer("UUID"), Uuid{1, 2}.to_hex_string())};
  for (const auto& [type, size] : {std::pair("Short", 2),
                                   {"Integer", 4},
                                   {"Long", 8},
                                   {"Float", 4},
                                   {"Double", 8},
                                   {"Boolean", 1},
                                   {"Bytes", 3},
                                   {"ByteBuffer", 3},
                                   {"ByteArray", 3},
                                   {"Void", 0},
                                   {"String", 3}}) {
    const Bytes value(size, '\1');
    seeds.push_back(seed(deserializer(type), value));
    const std::string list =
        fmt::format("{0}{1}type=List\n{1}inner={2}Serdes${3}Serde", deserializer("List"),
                    "value.deserializer.default.list.value.serde.", package, type);
    seeds.push_back(seed(list, "\0\0\0\0\1\0\0\0\0\0\0\0\2"s + value));
    seeds.push_back(seed(list, "\1\0\0\0\1\0\0\0"s + static_cast<char>(size) + value));
  }
  for (const char* charset : {"UTF-16", "UTF-16LE", "ISO-8859-1", "US-ASCII"}) {
    seeds.push_back(
        seed(deserializer("String") + "value.deserializer.deserializer.encoding=" + charset,
             "\xfe\xff\xd8\x3d\xde\x01"));
  }
  return seeds;
}

} // namespace

Target texts() {
  const Bytes record = joined({"key", "caf\xc3\xa9\x1b[0m\xff", "name", "value"});
  const Bytes json = must(format(make_json_formatter(false), record));
  const Bytes csv = "Title,,\r\n\r\nid,a,b\r\n007,\"x\"\"\ny\",[1]\r\n-1.5e3,TRUE,\r\n";
  const Bytes limits = "\3\20";
  return {
      {"template",
       format_by_template,
       {after_byte(1, joined({R"(%t %p %o %T %k %K %s %S %R %h %%\n\x41\\)", record}))}},
      {"Kafka's formatter", format_as_kafka, kafka_format_seeds()},
      {"JSON formatter", format_as_json, {after_byte(0, record), after_byte(1, record)}},
      {"field test",
       test_field,
       {joined({".a[0].id >= 7e1", R"({"a":[{"id" : 70.0}]})"}),
        joined({R"(.s ~ ^\d)", R"({"\u0073":"7"})"})}},
      {"line",
       parse_line,
       {joined({"parse.key=true\nparse.headers=true\nnull.marker=-", "a:b,c:-\tkey\tvalue"}),
        joined({"parse.headers=true\nignore.error=true\nheaders.separator=[,;]+\n"
                "headers.delimiter=|\nheaders.key.separator==\nkey.separator=:",
                "a=b;c=d|value"})}},
      {"JSON record",
       parse_json,
       {json, R"({"key":12.5,"value":{"a":[1,null,"\u00e9"]},"headers":{"a":"b","c":null}})",
        "{\"offset\":1,\"ts\":1,\"headers\":[\"a\",null],\"payload\":\"\xff\"}",
        R"({"key_base64":"/w==","headers":[{"key":"a","value_base64":"/w=="}]})"}},
      {"key field", parse_keyed_json, {joined({R"(.a[0]."b c")", R"({"a":[{"b c":[1]}]})"})}},
      {"CSV row", parse_csv, {after_byte(0, csv), after_byte(0x6f, csv)}},
      {"CSV stream",
       std::bind_front(
           split_with,
           [](size_t max_bytes) { return std::make_unique<CsvSplitter>(max_bytes, CsvHints()); }),
       {limits + csv, limits + "sep=;\na;b\n1,5;x\"y"}},
      {"delimiter",
       split_at_delimiter,
       {joined({"", limits + "a\nb\r\nc\rd"}), joined({"--", limits + "a--b---c"})}},
      {"whole stream", std::bind_front(split_with, make_whole_splitter), {limits + "a\nb"}},
      {"JSON stream",
       std::bind_front(split_with, [](size_t max_bytes) { return make_json_splitter(max_bytes); }),
       {limits + json + json, limits + "[\n {\"value\": \"}\\\"\"},\n {\n\"key\": [{}]}\n]\nx\n{"}},
      {"encoding",
       decode_encoding,
       {"\1\xef\xbb\xbf\xc3\xa9", "\1\xff\xfe\x61\0\x3d\xd8\1\xde"s, "\2\xfe\xff\0\x61"s}},
      {"time",
       read_time,
       {iso_time(now_ms), "2024-02-29T17:10+02:00", "2025-10-18", "1760000000", "15m"}},
      {"duration", read_duration, {"1w2d3h4m5s6ms", "P1DT2H3M4.5S", "-PT-0.001S"}},
      {"base64", read_base64, {"c2FsdA==", Uuid{1, 2}.to_string()}},
      {"partitions", read_partitions, {"orders:1,pay.*:2-5,:-3", "0,1,2"}},
      {"command line",
       read_command_line,
       {joined({"list", "orders", "--timeout=1h30m", "-en5", "-X", "a=b", "--", "cat"}),
        joined({"--create", "-count", "1", "--wait", "1"})}},
  };
}

} // namespace beck::fuzz
