#include "base/find_bytes.h"
#include "base/json_number.h"
#include "pipeline/search/record_sorter.h"

#include <algorithm>
#include <doctest/doctest.h>
#include <map>
#include <random>

namespace beck::pipeline {
namespace {

TEST_CASE("JSON numbers compare by their exact values") {
  const std::vector<std::vector<std::string_view>> rising = {
      {"-1e400"},
      {"-9223372036854775809"},
      {"-9223372036854775808"},
      {"-0.5", "-5e-1"},
      {"0", "-0", "0.000", "0e99"},
      {"1e-400"},
      {"1", "1.0", "10E-1", "0.001e+3"},
      {"9007199254740992"},
      {"9007199254740993", "9.007199254740993e15"},
      {"1e400"}};
  for (size_t left = 0; left < rising.size(); ++left) {
    for (size_t right = 0; right < rising.size(); ++right) {
      for (const std::string_view number : rising[left]) {
        CAPTURE(number);
        CHECK(is_json_number(number));
        CHECK(std::is_eq(compare_json_numbers(number, rising[right][0])) == (left == right));
        CHECK(std::is_lt(compare_json_numbers(number, rising[right][0])) == (left < right));
      }
    }
  }
}

TEST_CASE("find_bytes finds what the standard library finds") {
  std::mt19937 random(1);
  const auto text_of = [&](size_t size) {
    std::string text(size, ' ');
    std::ranges::generate(text, [&] { return "ab\"\xff"[random() % 4]; });
    return text;
  };
  for (int round = 0; round < 20'000; ++round) {
    const std::string text = text_of(random() % 90);
    const std::string wanted = text_of(random() % 6);
    const size_t from = random() % (text.size() + 1);
    REQUIRE(find_bytes(text, wanted, from) == text.find(wanted, from));
  }
}

TEST_CASE("a sorter gives the same records with any amount of memory") {
  const TopicPartition partition{"orders", 0};
  for (const size_t memory_bytes : {size_t{300}, size_t{20'000}, size_t{mebibyte}}) {
    CAPTURE(memory_bytes);
    std::mt19937 random(1);
    RecordSorter by_key(RecordSorter::Order::latest_by_key, memory_bytes);
    RecordSorter by_timestamp(RecordSorter::Order::by_timestamp, memory_bytes);
    std::map<std::string, std::string> latest;
    std::vector<int64_t> timestamps;
    for (int64_t offset = 0; offset < 3'000; ++offset) {
      const std::string key = std::to_string(random() % 700);
      latest[key] = fmt::format("{:{}}", offset, 1 + (random() % 400));
      client::ConsumedRecord record;
      record.offset = Offset(offset);
      record.timestamp = timestamps.emplace_back(random() % 1'000);
      record.key = key;
      record.value = latest[key];
      REQUIRE(by_key.add(record, &partition));
      REQUIRE(by_timestamp.add(record, &partition));
    }
    for (const auto& [key, value] : latest) {
      const auto next = by_key.next();
      REQUIRE((next && *next));
      CHECK((*next)->key() == key);
      CHECK(*(*next)->unpack().value == value);
    }
    std::ranges::sort(timestamps);
    for (const int64_t timestamp : timestamps) {
      const auto next = by_timestamp.next();
      REQUIRE((next && *next));
      CHECK((*next)->timestamp() == timestamp);
    }
    CHECK_FALSE(*by_key.next());
    CHECK_FALSE(*by_timestamp.next());
  }
}

} // namespace
} // namespace beck::pipeline
