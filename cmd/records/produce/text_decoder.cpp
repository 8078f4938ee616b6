#include "cmd/records/produce/text_decoder.h"

#include "base/text_encoding.h"

#include <algorithm>
#include <array>

namespace beck::cmd {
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
  std::u16string units;
  // How many of them make whole characters. A high surrogate waits for its low one.
  size_t whole = 0;
  bool is_broken = false;
  for (size_t i = 0; i + 1 < undecoded_.size() && !is_broken; i += 2) {
    const auto big_endian_unit = load_big_endian<uint16_t>(&undecoded_[i]);
    const char16_t unit =
        encoding_ == Encoding::utf16_big ? big_endian_unit : std::rotl(big_endian_unit, 8);
    is_broken = (whole < units.size()) != ((unit & 0xfc00) == 0xdc00);
    units += unit;
    whole = is_broken || (unit & 0xfc00) == 0xd800 ? whole : units.size();
  }
  BECK_ASSIGN(const std::string converted, utf16_to_utf8({units.data(), whole}));
  text.append(converted);
  undecoded_.erase(0, 2 * whole);
  if (is_broken) {
    return failure("the UTF-16 text has half of a surrogate pair");
  }
  if (is_last && !undecoded_.empty()) {
    return failure("the UTF-16 text ends in the middle of a character");
  }
  return {};
}

} // namespace beck::cmd
