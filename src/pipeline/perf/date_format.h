#pragma once

#include "base/result.h"

namespace beck::pipeline::perf {

/// A moment in this machine's time zone, by a pattern of Java's SimpleDateFormat, in English. It
/// fails, whatever the moment, for an unclosed quote or for one of the letters G, Y, w, W and F.
Result<std::string> format_date(std::string_view pattern, int64_t epoch_ms);

} // namespace beck::pipeline::perf
