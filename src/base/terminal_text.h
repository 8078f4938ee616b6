#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Text as a UTF-8 terminal shows it. The functions that measure take text that has been made
// harmless.

namespace beck {

/// $COLUMNS, or else the width of the terminal at `descriptor`, or else 80.
size_t window_columns(int descriptor);

enum class Escapes : uint8_t { shell, json };

/// Spells out, as in "\x1b", the control characters in `out` from `from` on, the changes of
/// direction and the bytes that are not UTF-8, so that a text cannot move the cursor or give the
/// terminal orders.
void escape_for_terminal(std::string& out, size_t from, Escapes escapes = Escapes::shell);

/// A copy that is escaped so, except for the ASCII characters in `kept`.
std::string harmless(std::string_view text, std::string_view kept = "");

/// In columns, of which a Chinese character takes two and a combining accent none.
size_t display_width(std::string_view text);

/// If it is wider than `width`, an ellipsis takes the place of its middle.
std::string shortened(std::string_view text, size_t width);

/// At least one line, each of at most `width` columns, which is 4 or more unless the text fits. It
/// breaks after a space or punctuation where it can, indents the later lines, and loses nothing.
std::vector<std::string> wrapped(std::string_view text, size_t width);

} // namespace beck
