#include "pipeline/input/text_decoder.h"

#include "base/text_encoding.h"

#include <algorithm>
#include <array>

namespace beck::pipeline {
namespace {

using namespace std::string_view_literals;

constexpr ByteView utf8_mark = "\xef\xbb\xbf";
constexpr ByteView utf16_little_mark = "\xff\xfe";
constexpr ByteView utf16_big_mark = "\xfe\xff";
constexpr ByteView utf32_little_mark = "\xff\xfe\0\0"sv;
constexpr ByteView utf32_big_mark = "\0\0\xfe\xff"sv;

bool may_become_mark(ByteView start) {
  return std::ranges::any_of(
      std::array{utf8_mark, utf16_big_mark, utf32_little_mark, utf32_big_mark},
      [&](ByteView mark) { return start.size() < mark.size() && mark.starts_with(start); });
}

/// In UTF-16, most characters of Latin text have a NUL, and all on the same side.
bool looks_like_utf16(ByteView start) {
  constexpr size_t sample_bytes = 64;
  constexpr size_t min_units = 3;
  start = start.substr(0, sample_bytes);
  std::array<size_t, 2> nuls{};
  for (size_t i = 0; i < start.size(); ++i) {
    nuls[i % 2] += start[i] == 0 ? 1 : 0;
  }
  const auto [fewer, more] = std::minmax(nuls[0], nuls[1]);
  return fewer == 0 && more >= min_units && more * 3 >= start.size();
}

} // namespace

Status TextDecoder::decode(ByteView bytes, bool is_last, Buffer& text) {
  if (encoding_ == Encoding::bytes) {
    text.append(bytes);
    return {};
  }
  undecoded_ += bytes;
  if (encoding_ == Encoding::undecided) {
    if (!is_last && may_become_mark(undecoded_)) {
      return {};
    }
    BECK_TRY(decide_encoding());
  }
  if (encoding_ != Encoding::bytes) {
    return decode_utf16(is_last, text);
  }
  text.append(std::exchange(undecoded_, {}));
  return {};
}

Status TextDecoder::decide_encoding() {
  constexpr std::string_view remedy =
      R"(save it as UTF-8, or send its bytes as they are with --delimiter '\n' or --file)";
  if (undecoded_.starts_with(utf32_little_mark) || undecoded_.starts_with(utf32_big_mark)) {
    return failure("the input is UTF-32; {}", remedy);
  }
  const std::pair<ByteView, Encoding> marks[] = {{utf8_mark, Encoding::bytes},
                                                 {utf16_little_mark, Encoding::utf16_little},
                                                 {utf16_big_mark, Encoding::utf16_big}};
  for (const auto& [mark, encoding] : marks) {
    if (undecoded_.starts_with(mark)) {
      undecoded_.erase(0, mark.size());
      encoding_ = encoding;
      return {};
    }
  }
  if (looks_like_utf16(undecoded_)) {
    return failure("the input looks like UTF-16 without a byte-order mark; {}", remedy);
  }
  encoding_ = Encoding::bytes;
  return {};
}

Status TextDecoder::decode_utf16(bool is_last, Buffer& text) {
  ByteView rest = undecoded_;
  std::string converted;
  const auto order = encoding_ == Encoding::utf16_big ? std::endian::big : std::endian::little;
  BECK_ASSIGN(const Utf16End end, convert_utf16(rest, order, converted));
  text.append(converted);
  undecoded_.erase(0, undecoded_.size() - rest.size());
  if (end == Utf16End::unpaired_surrogate) {
    return failure("the UTF-16 text has half of a surrogate pair");
  }
  if (is_last && end == Utf16End::partial_character) {
    return failure("the UTF-16 text ends in the middle of a character");
  }
  return {};
}

} // namespace beck::pipeline
