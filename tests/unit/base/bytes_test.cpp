#include "base/base64.h"
#include "base/byte_reader.h"
#include "base/crc32c.h"
#include "base/json_writer.h"
#include "base/shared_map.h"
#include "base/text.h"
#include "base/uuid.h"

#include <doctest/doctest.h>
#include <random>

using namespace beck;

TEST_CASE("CRC-32C gives the check values of RFC 3720") {
  CHECK(crc32c("123456789") == 0xe3069283);
  CHECK(crc32c(Bytes(32, '\0')) == 0x8a9136aa);
  CHECK(crc32c(Bytes(32, '\xff')) == 0x62a8ab43);
}

TEST_CASE("varints are zig-zag coded as in Protocol Buffers") {
  const std::pair<int64_t, ByteView> cases[] = {
      {-1, "\x01"},
      {1, "\x02"},
      {-64, "\x7f"},
      {64, "\x80\x01"},
      {INT64_MIN, "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"}};
  for (const auto& [value, encoded] : cases) {
    char bytes[max_varint_bytes];
    CHECK(ByteView(bytes, store_varint(bytes, value)) == encoded);
    CHECK(varint_size(value) == encoded.size());
    CHECK(ByteReader(encoded).read_varlong() == value);
  }
}

TEST_CASE("a reader that has run out stays failed") {
  ByteReader endless("\x80\x80\x80\x80\x80\x01");
  CHECK(endless.read_varint() == 0);
  CHECK(endless.failed());
  ByteReader short_input("abc");
  CHECK(short_input.read<int32_t>() == 0);
  CHECK(short_input.read_bytes(1).empty());
  CHECK(short_input.failed());
}

TEST_CASE("base64 follows RFC 4648, and ids are spelled as Kafka spells them") {
  for (const auto& [bytes, expected] : std::map<Bytes, std::string>{
           {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}}) {
    std::string text;
    append_base64(text, bytes);
    CHECK(text == expected);
    CHECK(decode_base64(text) == bytes);
  }
  CHECK(!decode_base64("Zm9vY"));
  CHECK(!decode_base64("Z!=="));
  CHECK(Uuid{0, 1}.to_string() == "AAAAAAAAAAAAAAAAAAAAAQ");
  CHECK(Uuid::parse("lUOZOYufQ8GGVc_fVq6hXg")->to_string() == "lUOZOYufQ8GGVc_fVq6hXg");
}

TEST_CASE("text hashes as a Java String does") {
  CHECK(java_hash_code("hello") == 99162322);
  CHECK(java_hash_code("polygenelubricants") == INT32_MIN);
  CHECK(java_hash_code("😀") == 0xd83d * 31 + 0xde00);
}

TEST_CASE("a JSON string of any length is escaped throughout") {
  std::string escaped;
  for (size_t size = 0; size < 600; ++size, escaped += "\\u001f") {
    std::string out;
    append_json_string(out, std::string(size, '\x1f'));
    CHECK(out == '"' + escaped + '"');
  }
  std::string out;
  append_json_string(out, "\xff\\\t");
  CHECK(out == R"("\ufffd\\\t")");
}

TEST_CASE("JSON keeps text as text, and other bytes as base64") {
  std::string out;
  JsonWriter(out).begin_array().bytes("a\"\n\x01é").bytes("\xc0\x80").number(-1).end_array();
  CHECK(out == R"(["a\"\n\u0001é",{"base64":"wIA="},-1])");
  CHECK(!is_utf8("\xed\xa0\x80"));
}

TEST_CASE("versions of a shared map keep their contents, and know their differences") {
  constexpr unsigned seed = 7;
  INFO("seed ", seed);
  std::mt19937 random(seed);
  using Model = std::map<std::string, int>;
  SharedMap<std::string, int> map;
  Model model;
  std::vector<std::pair<SharedMap<std::string, int>, Model>> versions;
  for (int step = 1; step <= 5000; ++step) {
    const std::string key = std::to_string(random() % 700);
    if (random() % 3 == 0) {
      map.erase(key);
      model.erase(key);
    } else {
      map.edit(key) = model[key] = step;
    }
    if (step % 250 == 0) {
      versions.emplace_back(map.share(), model);
    }
  }
  for (const auto& [version, expected] : versions) {
    Model contents;
    version.for_each([&](const std::string& key, int value) { contents[key] = value; });
    CHECK(contents == expected);
    map.for_each_change(version, [&](const std::string& key, const int*, const int* after) {
      contents.erase(key);
      if (after != nullptr) {
        contents[key] = *after;
      }
    });
    CHECK(contents == model);
  }
}
