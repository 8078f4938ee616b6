#include "pipeline/input/splitter.h"

#include "base/text_encoding.h"

namespace beck::pipeline {
namespace {

class DelimiterSplitter final : public Splitter {
public:
  DelimiterSplitter(std::string delimiter, size_t max_bytes)
      : Splitter(max_bytes), delimiter_(std::move(delimiter)),
        ending_bytes_(std::max<size_t>(delimiter_.size(), 1)) {}

  std::optional<InputItem> next(std::string_view& rest, bool is_last) override {
    while (!rest.empty()) {
      if (std::exchange(follows_carriage_return_, false) && rest[0] == '\n') {
        rest.remove_prefix(1);
        continue;
      }
      const size_t end =
          delimiter_.empty() ? find_line_end(rest, searched_) : rest.find(delimiter_, searched_);
      if (end == rest.npos && !is_last) {
        return await_ending(rest);
      }
      const std::string_view text = rest.substr(0, end);
      follows_carriage_return_ = delimiter_.empty() && end != rest.npos && rest[end] == '\r';
      rest.remove_prefix(std::min(text.size() + ending_bytes_, rest.size()));
      searched_ = 0;
      const int64_t number = number_++;
      if (!std::exchange(is_dropping_, false)) {
        return InputItem{text, number};
      }
    }
    return std::nullopt;
  }

private:
  std::optional<InputItem> await_ending(std::string_view& rest) {
    // The last bytes may be the start of a delimiter.
    searched_ = rest.size() - std::min(rest.size(), ending_bytes_ - 1);
    if (!is_dropping_ && searched_ <= max_bytes_) {
      return std::nullopt;
    }
    rest.remove_prefix(std::exchange(searched_, 0));
    return std::exchange(is_dropping_, true) ? std::nullopt : std::optional(oversized());
  }

  const std::string delimiter_;
  const size_t ending_bytes_;
  size_t searched_ = 0;
  bool follows_carriage_return_ = false;
  bool is_dropping_ = false;
};

class WholeSplitter final : public Splitter {
public:
  using Splitter::Splitter;

  std::optional<InputItem> next(std::string_view& rest, bool is_last) override {
    if (!is_done_ && !is_last && rest.size() <= max_bytes_) {
      return std::nullopt;
    }
    const std::string_view text = std::exchange(rest, {});
    if (std::exchange(is_done_, true)) {
      return std::nullopt;
    }
    return is_last ? InputItem{text, number_} : oversized();
  }

private:
  bool is_done_ = false;
};

} // namespace

std::unique_ptr<Splitter> make_delimiter_splitter(std::string delimiter, size_t max_bytes) {
  return std::make_unique<DelimiterSplitter>(std::move(delimiter), max_bytes);
}

std::unique_ptr<Splitter> make_whole_splitter(size_t max_bytes) {
  return std::make_unique<WholeSplitter>(max_bytes);
}

} // namespace beck::pipeline
