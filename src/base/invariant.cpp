#include "base/invariant.h"

#include "base/log_format.h"

#include <cstdlib>

namespace beck {

void abort_on_broken_invariant(const char* condition, const char* file, int line) {
  log_notice(LogLevel::error,
             fmt::format("internal error at {}:{}: expected {}", file, line, condition));
  std::abort();
}

} // namespace beck
