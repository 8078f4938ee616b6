#pragma once

#include <span>
#include <string>
#include <string_view>

// Advice for a user who types one of kcat's flags. Each function returns a clause such as "for
// kcat's -J, use --json", or an empty string if it has no advice.

namespace beck::cmd {

/// For a letter that the subcommand lacks. `value` is what follows the letter on the command line.
std::string advice_on_kcat_flag(std::string_view subcommand, char letter, std::string_view value);

/// For a command line that starts with a flag instead of a subcommand, as in `beck -b host -L`.
std::string advice_on_kcat_mode(std::span<const std::string> words);

} // namespace beck::cmd
