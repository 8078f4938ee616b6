#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text as a UTF-8 terminal shows it. All but harmless() take text that harmless() has returned.

namespace beck::cmd {

/// $COLUMNS, or else the width of the terminal at `descriptor`, or else 80.
size_t window_columns(int descriptor);

/// With control characters, changes of direction and bytes that are not UTF-8 spelt out, as in
/// "\x1b". The ASCII characters in `kept` stay as they are.
std::string harmless(std::string_view text, std::string_view kept = "");

/// In columns, of which a Chinese character takes two and a combining accent none.
size_t display_width(std::string_view text);

/// If it is wider than `width`, an ellipsis takes the place of its middle.
std::string shortened(std::string_view text, size_t width);

/// At least one line, each of at most `width` columns, which is 4 or more unless the text fits. It
/// breaks after a space or punctuation where it can, indents the later lines, and loses nothing.
std::vector<std::string> wrapped(std::string_view text, size_t width);

} // namespace beck::cmd
