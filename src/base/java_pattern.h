#pragma once

#include "base/result.h"

#include <memory>

namespace re2 {
class RE2;
}

namespace beck {

/// Compiles a regular expression that Apache Kafka would give to java.util.regex. It must be in the
/// syntax that Java and RE2 share: what RE2 would read otherwise than Java is refused. The error
/// quotes the pattern.
Result<std::shared_ptr<const re2::RE2>> compile_java_pattern(const std::string& pattern);

} // namespace beck
