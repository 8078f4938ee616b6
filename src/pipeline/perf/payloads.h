#pragma once

#include "base/bytes.h"
#include "base/result.h"

#include <vector>

namespace beck::pipeline::perf {

/// The values that a producer's performance test sends. They are the same in every run.
class Payloads {
public:
  /// Random capital letters, new for each record, so that compression gains what it does in Kafka's
  /// script.
  static Payloads of_size(size_t bytes);
  /// "0", "1", "2" and so on.
  static Payloads counting();
  /// A random one of the parts of `text` between the matches of `delimiter`, a regular expression.
  /// As with Java's Scanner, a delimiter at either end adds no empty part.
  static Result<Payloads> parts_of(ByteView text, const std::string& delimiter);

  size_t part_count() const { return parts_.size(); }
  /// It lasts until the next call.
  ByteView next();

private:
  enum class Kind : uint8_t { letters, numbers, parts };

  explicit Payloads(Kind kind) : kind_(kind) {}
  uint64_t next_random();

  Kind kind_;
  size_t size_ = 0;
  std::vector<Bytes> parts_;
  Bytes current_;
  uint64_t counter_ = 0;
};

} // namespace beck::pipeline::perf
