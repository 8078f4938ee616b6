#pragma once

#include "base/result.h"

// Unbuffered writes that block, for the tools. Any thread may call them.

namespace beck {

/// Returns once the system has taken all of the text. A closed pipe's error has EPIPE.
Status write_standard_output(std::string_view text);

/// The same for standard error, whose failure has nowhere to be reported.
void write_standard_error(std::string_view text);

/// "beck: MESSAGE" as one line on standard error, with control characters escaped.
void print_notice(std::string_view message);

} // namespace beck
