#include "cmd/shell/answer.h"

#include "base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace beck::cmd {
namespace {

/// One would break the answer's lines, or upset the terminal.
bool has_control_character(std::string_view word) {
  const auto is_c0 = [](uint8_t byte) { return byte < ' ' || byte == 0x7f; };
  const auto is_c1 = [](uint8_t first, uint8_t next) {
    return first == 0xc2 && next >= 0x80 && next < 0xa0;
  };
  return std::ranges::any_of(word, is_c0) || std::ranges::adjacent_find(word, is_c1) != word.end();
}

} // namespace

void Answer::settle(size_t position) {
  lead_ += typed_.substr(0, position + 1);
  typed_.erase(0, position + 1);
}

void Answer::offer(std::string_view word, std::string_view description) {
  if (!word.empty() && word.starts_with(typed_) && !has_control_character(word)) {
    lines_ += fmt::format("{}{}\t{}\n", lead_, word, description.substr(0, description.find(". ")));
  }
}

void Answer::offer_each(std::string_view list) {
  for (const std::string_view word : split(list, ',')) {
    offer(word);
  }
}

std::string Answer::text() const {
  return fmt::format("{}\n{}", kind_, lines_);
}

} // namespace beck::cmd
