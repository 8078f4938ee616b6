#include "pipeline/perf/payloads.h"

#include "base/java_pattern.h"

#include <cstring>
#include <re2/re2.h>

namespace beck::pipeline::perf {
namespace {

/// Scales each of eight random bytes to a letter from A to Z, four at a time.
uint64_t as_letters(uint64_t bits) {
  constexpr uint64_t even_bytes = 0x00ff'00ff'00ff'00ff;
  constexpr uint64_t all_a = 0x4141'4141'4141'4141;
  constexpr uint64_t letters = 26;
  const uint64_t even = ((bits & even_bytes) * letters >> 8) & even_bytes;
  const uint64_t odd = ((bits >> 8) & even_bytes) * letters & ~even_bytes;
  return (even | odd) + all_a;
}

} // namespace

Payloads Payloads::of_size(size_t bytes) {
  Payloads payloads(Kind::letters);
  payloads.size_ = bytes;
  payloads.current_.resize(bytes + sizeof(uint64_t));
  return payloads;
}

Payloads Payloads::counting() {
  return Payloads(Kind::numbers);
}

Result<Payloads> Payloads::parts_of(ByteView text, const std::string& delimiter) {
  BECK_ASSIGN(const auto pattern, compile_java_pattern(delimiter));
  Payloads payloads(Kind::parts);
  const re2::StringPiece whole(text.data(), text.size());
  for (size_t start = 0; start < text.size();) {
    re2::StringPiece match;
    if (!pattern->Match(whole, start, text.size(), re2::RE2::UNANCHORED, &match, 1)) {
      payloads.parts_.emplace_back(text.substr(start));
      break;
    }
    if (match.empty()) {
      return failure("the regular expression '{}' matches empty text; put a backslash before a "
                     "character such as | or *",
                     delimiter);
    }
    const auto end = static_cast<size_t>(match.data() - text.data());
    if (end > 0) {
      payloads.parts_.emplace_back(text.substr(start, end - start));
    }
    start = end + match.size();
  }
  return payloads;
}

ByteView Payloads::next() {
  if (kind_ == Kind::parts) {
    return parts_[next_random() % parts_.size()];
  }
  if (kind_ == Kind::numbers) {
    return current_ = std::to_string(counter_++);
  }
  for (size_t i = 0; i < size_; i += sizeof(uint64_t)) {
    const uint64_t letters = as_letters(next_random());
    std::memcpy(&current_[i], &letters, sizeof letters);
  }
  return {current_.data(), size_};
}

/// SplitMix64, which costs far less than sending the bytes does.
uint64_t Payloads::next_random() {
  uint64_t bits = counter_ += 0x9e37'79b9'7f4a'7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11eb;
  return bits ^ (bits >> 31);
}

} // namespace beck::pipeline::perf
