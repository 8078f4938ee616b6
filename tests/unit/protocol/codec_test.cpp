#include "protocol/api/fetch.h"
#include "protocol/api/metadata.h"
#include "protocol/framing.h"
#include "support/fixtures.h"

#include <random>

using namespace beck;
using namespace beck::protocol;
using namespace std::string_view_literals;
using test::must;

TEST_CASE("a request is framed as the protocol guide shows, before and after flexible versions") {
  const MetadataRequest request{std::vector<MetadataRequest::Topic>{{Uuid(), "t"}}};
  CHECK(must(encode_request(request, 1, 7, "c")).bytes == "\0\0\0\x12"
                                                          "\0\3\0\1\0\0\0\7\0\1c"
                                                          "\0\0\0\1\0\1t"sv);
  CHECK(must(encode_request(request, 9, 7, "c")).bytes == "\0\0\0\x14"
                                                          "\0\3\0\x09\0\0\0\7\0\1c\0"
                                                          "\2\2t\0\1\0\0\0"sv);
}

TEST_CASE("an unknown tagged field is skipped") {
  const auto request = must(decode<MetadataRequest>("\2\2t\1\x09\3abc\0\0\1\0"sv, 9));
  CHECK(request.topics->at(0).name == "t");
  CHECK(request.include_topic_authorized_operations);
}

TEST_CASE("a count is checked before anything is allocated for it") {
  CHECK(decode<MetadataRequest>("\x7f\xff\xff\xff"sv, 1).code() == ErrorCode::invalid_request);
  Bytes many;
  append_big_endian(many, static_cast<int32_t>(max_array_elements + 1));
  many.append(2 * max_array_elements + 2, '\0');
  CHECK(decode<MetadataRequest>(many, 1).error().message.find("limit") != std::string::npos);
}

TEST_CASE("a string that Kafka could not read is not written") {
  const MetadataRequest request{std::vector<MetadataRequest::Topic>{{Uuid(), Bytes(40'000, 'x')}}};
  CHECK(!encode(request, 12));
}

TEST_CASE("every prefix of a message fails, and damage never crashes the reader") {
  FetchRequest request{.cluster_id = "cluster", .replica_state = {NodeId(1), BrokerEpoch(2)}};
  request.topics = {{"t", Uuid{1, 2}, {{.replica_directory_id = {3, 4}}, {}}}};
  const Bytes bytes = must(encode(request, 18));
  CHECK(must(decode<FetchRequest>(bytes, 18)).replica_state == request.replica_state);
  for (size_t size = 0; size < bytes.size(); ++size) {
    CHECK(!decode<FetchRequest>(ByteView(bytes).substr(0, size), 18));
  }
  constexpr unsigned seed = 11;
  INFO("seed ", seed);
  std::mt19937 random(seed);
  for (int round = 0; round < 5000; ++round) {
    Bytes damaged = bytes;
    damaged[random() % bytes.size()] = static_cast<char>(random());
    if (const auto read = decode<FetchRequest>(damaged, 18)) {
      const Bytes again = must(encode(*read, 18));
      REQUIRE(must(encode(must(decode<FetchRequest>(again, 18)), 18)) == again);
    }
  }
}
