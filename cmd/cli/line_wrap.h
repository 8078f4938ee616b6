#pragma once

#include <string>
#include <string_view>

// Breaks text into lines for help and man pages. The text is ASCII, so that a byte is a column.
// Each function returns whole lines of at most `width` columns, of which the first starts with
// `lead` and the others with `indent` spaces.

namespace beck::cmd {

/// A word that is too long for its line is indented less, and split only if it exceeds `width`.
std::string wrap_prose(std::string_view lead, std::string_view text, size_t indent, size_t width);

/// Keeps what is in brackets, and a flag and its value, on one line.
std::string wrap_usage(std::string_view lead, std::string_view form, size_t indent, size_t width);

/// As wrap_usage(), for one line of a shell command. It keeps quoted text together too, and ends
/// each line but the last with a backslash, so that the result can be pasted into a shell.
std::string wrap_command(std::string_view lead, std::string_view command, size_t indent,
                         size_t width);

} // namespace beck::cmd
