#include "base/invariant.h"

#include <cstdio>
#include <cstdlib>

namespace beck {

void abort_on_broken_invariant(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "beck: internal error at %s:%d: expected %s\n", file, line, condition);
  std::abort();
}

} // namespace beck
