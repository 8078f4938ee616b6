#pragma once

namespace beck {

[[noreturn]] void abort_on_broken_invariant(const char* condition, const char* file, int line);

} // namespace beck

/// Aborts, in release builds too, when beck's own logic is wrong. Never use it on input.
#define BECK_INVARIANT(condition)                                                                  \
  (__builtin_expect(static_cast<bool>(condition), 1)                                               \
       ? void()                                                                                    \
       : ::beck::abort_on_broken_invariant(#condition, __FILE__, __LINE__))
