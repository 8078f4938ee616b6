#include "base/text_encoding.h"

#include <doctest/doctest.h>

namespace beck {
namespace {

using namespace std::string_view_literals;

TEST_CASE("UTF-16 is converted up to the first fault, which stays in the input") {
  const auto check = [](ByteView bytes, std::string_view text, Utf16End end, size_t unread) {
    std::string out = ">";
    CHECK(*convert_utf16(bytes, std::endian::big, out) == end);
    CHECK(out.substr(1) == text);
    CHECK(bytes.size() == unread);
  };
  check({}, "", Utf16End::whole, 0);
  check("\xfe\xff\0a\x20\xac\xd8\x3d\xde\0"sv, "\uFEFFa€😀", Utf16End::whole, 0);
  check("\0a\0"sv, "a", Utf16End::partial_character, 1);
  check("\0a\xd8\x3d\xde"sv, "a", Utf16End::partial_character, 3);
  check("\0a\xd8\x3d\0b"sv, "a", Utf16End::unpaired_surrogate, 4);
  check("\0a\xde\0"sv, "a", Utf16End::unpaired_surrogate, 2);
}

TEST_CASE("a text's unpaired surrogate is named in either byte order") {
  const std::string_view expected = "U+D83D is half of a UTF-16 surrogate pair";
  CHECK(decode_text("\xfe\xff\0a\xd8\x3d"sv).error().message == expected);
  CHECK(decode_text("\xff\xfe\x3d\xd8z\0"sv).error().message == expected);
  CHECK(utf16_to_utf8(std::u16string{u'a', 0xd83d}).error().message == expected);
}

TEST_CASE("Latin-1 becomes UTF-8") {
  CHECK(latin1_to_utf8("a\x80\xe9\xff") == "a\u0080éÿ");
}

} // namespace
} // namespace beck
