#pragma once

#include "base/result.h"

namespace beck::pipeline {

/// Why `text` is not JSON, if it has a mistake that exports and people often make, such as NaN or a
/// comment. Otherwise it is `error`, which is the parser's.
Error name_json_mistake(std::string_view text, const Error& error);

} // namespace beck::pipeline
