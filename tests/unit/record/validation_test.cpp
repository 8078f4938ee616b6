#include "record/validation.h"
#include "support/fixtures.h"

#include <algorithm>
#include <random>
#include <snappy.h>
#include <zstd.h>

using namespace beck;
using namespace beck::record;
using test::batch_of;
using test::must;

namespace {

constexpr Compression codecs[] = {Compression::gzip, Compression::snappy, Compression::lz4,
                                  Compression::zstd};

} // namespace

TEST_CASE("each codec gives back what it took, within a limit, and notices a cut") {
  std::string input;
  for (int i = 0; i < 40'000; ++i) {
    input += std::to_string(i);
  }
  for (const Compression codec : codecs) {
    INFO(name_of(codec));
    Buffer packed;
    compress(codec, input, packed);
    Buffer out;
    must(decompress(codec, packed.view(), out, input.size()));
    CHECK(out.view() == input);
    CHECK(decompress(codec, packed.view(), out, input.size() - 1).code() ==
          ErrorCode::message_too_large);
    CHECK(decompress(codec, packed.view().substr(0, packed.size() - 1), out).code() ==
          ErrorCode::invalid_record);
  }
}

TEST_CASE("a zstd frame that refers to bytes before its window is one that Java cannot read") {
  std::mt19937 random(1);
  Bytes half(600 * kibibyte, '\0');
  std::ranges::generate(half, [&] { return static_cast<char>(random()); });
  const Bytes input = half + half;
  const std::shared_ptr<ZSTD_CCtx> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_contentSizeFlag, 0);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
  Bytes frame(ZSTD_compressBound(input.size()), '\0');
  frame.resize(
      ZSTD_compress2(context.get(), frame.data(), frame.size(), input.data(), input.size()));
  REQUIRE(frame.size() < input.size());

  const auto is_readable_with = [&](int window_log) {
    constexpr size_t window_position = 5;
    frame[window_position] = static_cast<char>((window_log - 10) << 3);
    Buffer out;
    Framing framing;
    must(decompress(Compression::zstd, frame, out, max_decompressed_bytes, &framing));
    CHECK((out.view() == input && !framing.is_irregular));
    return framing.unreadable_in_java.empty();
  };
  CHECK(is_readable_with(20));
  CHECK_FALSE(is_readable_with(17));
}

TEST_CASE("snappy is written in Java's framing, and read without it too") {
  Buffer framed;
  compress(Compression::snappy, "hello", framed);
  CHECK(framed.view().starts_with(ByteView("\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16)));
  std::string bare;
  snappy::Compress("hello", 5, &bare);
  Buffer out;
  must(decompress(Compression::snappy, bare, out));
  CHECK(out.view() == "hello");
}

TEST_CASE("records keep null apart from empty, and their headers in order") {
  const Header headers[] = {{"h", "1"}, {"h", std::nullopt}};
  BatchBuilder builder;
  builder.append({20, std::nullopt, ""});
  builder.append({10, "", std::nullopt, headers});
  const Buffer bytes = std::move(builder).finish({.compression = Compression::lz4});
  const Batch batch(bytes.view());
  CHECK(batch.has_valid_crc());
  CHECK(batch.max_timestamp() == 20);
  Buffer scratch;
  RecordReader reader = must(RecordReader::open(batch, scratch));
  Record record;
  REQUIRE(reader.next(record));
  CHECK((!record.key && record.value == ""));
  REQUIRE(reader.next(record));
  CHECK((record.key == "" && !record.value && record.timestamp == 10));
  CHECK((record.headers().at(0).value == "1" && !record.headers().at(1).value));
  CHECK((!reader.next(record) && reader.finish()));
}

TEST_CASE("a sound batch keeps its bytes and its place") {
  for (const Compression codec : codecs) {
    Buffer batch = batch_of(3, "value", 1000, {.compression = codec});
    const Bytes before(batch.view());
    const auto ready = must(BatchValidator().validate(batch.bytes(), {}, 1000));
    CHECK(ready->data() == batch.data());
    CHECK(batch.view() == before);
  }
}

TEST_CASE("recompressing keeps the producer's identity") {
  Buffer batch =
      batch_of(3, "value", 1000, {Compression::gzip, {}, 0, ProducerId(5), ProducerEpoch(6), 7});
  BatchValidator validator;
  const Batch ready(
      view_of(*must(validator.validate(batch.bytes(), {.compression = Compression::zstd}, 0))));
  CHECK(ready.compression() == Compression::zstd);
  CHECK(ready.has_valid_crc());
  CHECK((ready.producer_id() == ProducerId(5) && ready.last_sequence() == 9));
}

TEST_CASE("a batch that inflates past the effort allowed is left for later") {
  Buffer batch = batch_of(1, Bytes(100'000, 'x'), 0, {.compression = Compression::zstd});
  BatchValidator validator;
  CHECK(!must(validator.validate(batch.bytes(), {}, 0, 10'000)));
  CHECK(must(validator.validate(batch.bytes(), {}, 0)));
}

TEST_CASE("whatever damage passes under a fresh checksum can be read back") {
  constexpr unsigned seed = 3;
  INFO("seed ", seed);
  std::mt19937 random(seed);
  BatchValidator validator;
  int refused = 0;
  for (int round = 0; round < 4000; ++round) {
    Buffer batch = batch_of(4, "value", 1000, {static_cast<Compression>(round % 5)});
    batch.data()[layout::attributes + random() % (batch.size() - layout::attributes)] =
        static_cast<char>(random());
    seal_batch(batch.bytes());
    const auto ready = validator.validate(batch.bytes(), {}, 1000);
    if (!ready) {
      ++refused;
      continue;
    }
    Buffer scratch;
    RecordReader reader = must(RecordReader::open(Batch(view_of(**ready)), scratch));
    int64_t count = 0;
    for (Record record; reader.next(record); ++count) {
      REQUIRE(record.offset == Offset(count));
    }
    REQUIRE((count == 4 && reader.finish()));
  }
  CHECK(refused > 1000);
}
