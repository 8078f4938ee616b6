#pragma once

#include "base/file_system.h"
#include "record/batch_builder.h"

#include <cstdlib>
#include <doctest/doctest.h>

namespace beck::test {

/// The value of a Result that the test cannot go on without.
template <class T> T must(Result<T> result) {
  REQUIRE_MESSAGE(static_cast<bool>(result), result.error().message);
  if constexpr (!std::is_void_v<T>) {
    return *std::move(result);
  }
}

class ScratchDirectory {
public:
  ScratchDirectory() { REQUIRE(mkdtemp(path_.data()) != nullptr); }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ~ScratchDirectory() { static_cast<void>(local_file_system().remove_tree(path_)); }

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

private:
  std::string path_ = "/tmp/beck-test-XXXXXX";
};

/// `count` records of `value`, a millisecond apart.
inline Buffer batch_of(int count, ByteView value = "value", int64_t timestamp = 1000,
                       const record::BatchOptions& options = {}) {
  record::BatchBuilder builder;
  for (int i = 0; i < count; ++i) {
    builder.append({timestamp + i, "key", value});
  }
  return std::move(builder).finish(options);
}

} // namespace beck::test
