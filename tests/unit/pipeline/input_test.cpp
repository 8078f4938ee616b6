#include "pipeline/input/csv_splitter.h"
#include "pipeline/input/text_decoder.h"
#include "pipeline/produce/delivery_tally.h"
#include "pipeline/produce/item_converter.h"
#include "pipeline/produce/pacer.h"

#include <doctest/doctest.h>

namespace beck::pipeline {
namespace {

using namespace std::string_view_literals;

/// "NUMBER:TEXT|" for each item, with "!" for the text of a faulty one. It must not matter where
/// the stream is cut into blocks.
std::string items_of(const Callback<std::unique_ptr<Splitter>()>& make, ByteView whole) {
  std::set<std::string> results;
  for (size_t block_bytes = 1; block_bytes <= whole.size() + 1; ++block_bytes) {
    const auto splitter = make();
    std::string items;
    Bytes pending;
    for (size_t start = 0; start < whole.size() + block_bytes; start += block_bytes) {
      const bool is_last = start >= whole.size();
      pending += is_last ? "" : whole.substr(start, block_bytes);
      std::string_view rest = pending;
      while (const auto item = splitter->next(rest, is_last)) {
        items += fmt::format("{}:{}|", item->number, item->status ? item->text : "!");
      }
      pending.erase(0, pending.size() - rest.size());
    }
    results.insert(items);
  }
  CHECK(results.size() == 1);
  return *results.begin();
}

TEST_CASE("lines end at LF, CR or CRLF, and the last needs no ending") {
  const auto lines = [] { return make_delimiter_splitter("", 8); };
  CHECK(items_of(lines, "a\nb\r\nc\r\rd") == "1:a|2:b|3:c|4:|5:d|");
  CHECK(items_of(lines, "").empty());
}

TEST_CASE(
    "an unfinished line that is too long is reported once and dropped, and the next is read") {
  const auto splitter = make_delimiter_splitter("", 4);
  std::string_view rest = "012345";
  const auto oversized = splitter->next(rest, false);
  CHECK((oversized && oversized->number == 1 && !oversized->status));
  CHECK(rest.empty());
  rest = "6789\nb\n";
  const auto next = splitter->next(rest, false);
  CHECK((next && next->number == 2 && next->text == "b"));
}

TEST_CASE("a delimiter of several bytes may be cut between blocks") {
  CHECK(items_of([] { return make_delimiter_splitter("--", 8); }, "a-b--c\n--") == "1:a-b|2:c\n|");
}

TEST_CASE("a whole file is one item, even if it is empty") {
  const auto whole = [] { return make_whole_splitter(4); };
  CHECK(items_of(whole, "a\nb") == "1:a\nb|");
  CHECK(items_of(whole, "") == "1:|");
  CHECK(items_of(whole, "abcdef") == "1:!|");
}

TEST_CASE("JSON objects are found across lines and in an array, whatever their strings hold") {
  const auto json = [] { return make_json_splitter(64); };
  CHECK(items_of(json, "{\"a\":\n\"}\\\"\"}\n{}") == "1:{\"a\":\n\"}\\\"\"}|3:{}|");
  CHECK(items_of(json, "[{},\n{\"b\":[1]}]") == "1:{}|2:{\"b\":[1]}|");
}

std::unique_ptr<Splitter> csv_rows() {
  return std::make_unique<CsvSplitter>(1024, CsvHints());
}

TEST_CASE("CSV rows are found below their header and across lines, wherever the stream is cut") {
  CHECK(items_of(csv_rows, "Title\r\n\r\na;b\r\n1;\"x\r\n\r\ny\"\r\n;\r\n2;5\" z") ==
        "4:1;\"x\r\n\r\ny\"|8:2;5\" z|");
  CHECK(items_of(csv_rows, "a,b,c\r1,2,3\r\n4,\"\r\n\",6\r\n7,8,\"9\"") ==
        "2:1,2,3|3:4,\"\r\n\",6|5:7,8,\"9\"|");
  CHECK(items_of(csv_rows, "a,b\n").empty());
  CHECK(items_of(csv_rows, "").empty());
}

TEST_CASE("CSV goes on after bad quotes only if they are within one line") {
  CHECK(items_of(csv_rows, "a,b\n1,\"x\"y\n2,z\n3,\"") == "2:!|3:2,z|4:!|");
  CHECK(items_of(csv_rows, "a,b\n0,w\n1,\"x\n2,\"y\"\n3,z\n") == "2:0,w|3:!|");
}

TEST_CASE("no second has more records than the rate, and a pause is not made up for") {
  constexpr int64_t millisecond_ns = 1'000'000;
  for (const size_t rate : {1, 7, 20'000}) {
    Pacer pacer(static_cast<int64_t>(rate));
    std::vector<int64_t> sent_ms;
    for (int64_t now_ms = 0; now_ms < 10'000; now_ms += now_ms == 2'000 ? 4'000 : 1) {
      for (; pacer.delay_ms(now_ms * millisecond_ns) == 0; sent_ms.push_back(now_ms)) {
        pacer.note_sent(now_ms * millisecond_ns);
      }
    }
    int64_t shortest_ms = INT64_MAX;
    for (size_t i = rate; i < sent_ms.size(); ++i) {
      shortest_ms = std::min(shortest_ms, sent_ms[i] - sent_ms[i - rate]);
    }
    CHECK(shortest_ms >= 1'000);
    CHECK(sent_ms.size() >= 6 * rate * 99 / 100);
  }
}

/// The text, and then the error if there is one.
std::string decode_bytewise(ByteView bytes) {
  TextDecoder decoder(true);
  Buffer text;
  Status status;
  for (size_t i = 0; i <= bytes.size() && status; ++i) {
    status = decoder.decode(bytes.substr(i, 1), i == bytes.size(), text);
  }
  return std::string(text.view()) + (status ? "" : "|" + status.error().message);
}

TEST_CASE("a stream of UTF-16 may be cut anywhere, and gives what comes before a fault") {
  CHECK(decode_bytewise("\xff\xfez\0\x3d\xd8\0\xde"sv) == "z😀");
  CHECK(decode_bytewise("\xef\xbb\xbfz") == "z");
  CHECK(decode_bytewise("\xfe\xff\0z\xd8\x3d\0z"sv) ==
        "z|the UTF-16 text has half of a surrogate pair");
  CHECK(decode_bytewise("\xfe\xff\0z\xd8\x3d"sv) ==
        "z|the UTF-16 text ends in the middle of a character");
}

TEST_CASE("a line's record has the defaults, and nothing of the line before") {
  PluginProperties properties({{"parse.key", "true"}, {"parse.headers", "true"}});
  const auto parser = make_line_parser(properties, false);
  const RecordDefaults defaults{
      .topic = "orders", .headers = {{"from", "flag"}}, .empty_is_null = true};
  ItemConverter converter(**parser, defaults);
  const record::NewRecord& contents = converter.record().contents;
  REQUIRE(converter.convert({"a:1,b:2\tkey\tvalue", 1}, 100));
  CHECK(contents.key == "key");
  CHECK(contents.headers.size() == 3);
  REQUIRE(converter.convert({"c:3\t\tv", 2}, 200));
  CHECK(!contents.key);
  CHECK(contents.value == "v");
  CHECK(contents.timestamp == 200);
  REQUIRE(contents.headers.size() == 2);
  CHECK(contents.headers[0].key == "from");
  CHECK(!converter.convert({"no separators", 3}, 300));
  CHECK(converter.record().tag == 3);
}

TEST_CASE("a JSON record's own topic counts only where none is given") {
  const auto parser = make_json_parser({});
  for (const RecordDefaults& defaults : {RecordDefaults{}, RecordDefaults{.topic = "given"}}) {
    ItemConverter converter(*parser, defaults);
    REQUIRE(converter.convert({R"({"topic":"own","partition":3,"value":"v"})", 1}, 0));
    CHECK(converter.record().topic == (defaults.topic.empty() ? "own" : "given"));
    CHECK(!converter.record().partition);
  }
}

TEST_CASE("the outcome of sending names the earliest lost line, before any other failure") {
  DeliveryTally tally(true, "");
  for (int i = 0; i < 9; ++i) {
    tally.note_read();
  }
  CHECK(tally.outcome({}, false));
  tally.note_skipped(1);
  CHECK(tally.outcome({}, true).error().message ==
        "skipped 1 of 9 records as invalid, and delivered 7");
  CHECK(tally.outcome(failure("stopped"), false).error().message == "stopped");
  tally.note_lost({{"orders", 0}, 6, 2, failure("late")});
  tally.note_lost({{"orders", 1}, 4, 1, failure("early")});
  CHECK(tally.outcome(failure("stopped"), false).error().message ==
        "line 4: cannot deliver to orders-1: early; 4 of the 9 lines read were not acknowledged");
}

} // namespace
} // namespace beck::pipeline
