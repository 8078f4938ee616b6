#include "cmd/produce/input.h"

#include "base/text_encoding.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace beck::cmd {
namespace {

using namespace std::string_view_literals;

constexpr size_t block_bytes = 512 * kibibyte;

constexpr ByteView utf8_mark = "\xef\xbb\xbf";
constexpr ByteView utf16_little_mark = "\xff\xfe";
constexpr ByteView utf16_big_mark = "\xfe\xff";
constexpr ByteView utf32_little_mark = "\xff\xfe\0\0"sv;
constexpr ByteView utf32_big_mark = "\0\0\xfe\xff"sv;

/// The errno, or 0. `buffer` stays empty at the end of the input.
int read_block(int descriptor, Buffer& buffer) {
  buffer.clear();
  for (;;) {
    const ssize_t count = ::read(descriptor, buffer.spare(block_bytes).data(), block_bytes);
    if (count >= 0) {
      buffer.commit(count);
      return 0;
    }
    if (errno == EAGAIN) {
      // Another process that shares the pipe or terminal has made it non-blocking.
      pollfd readable = {.fd = descriptor, .events = POLLIN};
      ::poll(&readable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
}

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

Input::Input(Executor& loop, int descriptor, bool is_text, Splitter& splitter, Task on_ready)
    : descriptor_(descriptor), splitter_(splitter), on_ready_(std::move(on_ready)),
      encoding_(is_text ? Encoding::undecided : Encoding::bytes), thread_(loop) {
  if (struct stat file{}; ::fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) {
    total_bytes_ = file.st_size - ::lseek(descriptor, 0, SEEK_CUR);
  }
  read_ahead();
}

std::optional<InputItem> Input::next() {
  while (!has_ended_) {
    if (auto item = splitter_.next(rest_, is_exhausted_ && status_)) {
      return item;
    }
    if (is_exhausted_) {
      has_ended_ = true;
    } else if (is_ahead_ready_) {
      take_block();
    } else {
      break;
    }
  }
  return std::nullopt;
}

void Input::read_ahead() {
  is_ahead_ready_ = false;
  thread_.run([descriptor = descriptor_,
               block = ahead_] { block->system_code = read_block(descriptor, block->bytes); },
              [this] {
                is_ahead_ready_ = true;
                on_ready_();
              });
}

void Input::take_block() {
  Buffer& bytes = ahead_->bytes;
  is_exhausted_ = bytes.empty();
  bytes_read_ += std::ssize(bytes);
  text_.erase_front(text_.size() - rest_.size());
  status_ = ahead_->system_code == 0
                ? decode(bytes.view())
                : failure("cannot read the input: {}", describe_system_code(ahead_->system_code));
  rest_ = text_.view();
  is_exhausted_ = is_exhausted_ || !status_;
  if (!is_exhausted_) {
    read_ahead();
  }
}

Status Input::decode(ByteView bytes) {
  if (encoding_ == Encoding::bytes) {
    text_.append(bytes);
    return {};
  }
  undecoded_ += bytes;
  if (encoding_ == Encoding::undecided) {
    if (!is_exhausted_ && may_become_mark(undecoded_)) {
      return {};
    }
    BECK_TRY(decide_encoding());
  }
  if (encoding_ != Encoding::bytes) {
    return decode_utf16();
  }
  text_.append(std::exchange(undecoded_, {}));
  return {};
}

Status Input::decide_encoding() {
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

Status Input::decode_utf16() {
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
  BECK_ASSIGN(const std::string text, utf16_to_utf8({units.data(), whole}));
  text_.append(text);
  undecoded_.erase(0, 2 * whole);
  if (is_broken) {
    return failure("the UTF-16 text has half of a surrogate pair");
  }
  if (is_exhausted_ && !undecoded_.empty()) {
    return failure("the UTF-16 text ends in the middle of a character");
  }
  return {};
}

} // namespace beck::cmd
