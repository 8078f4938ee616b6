#pragma once

#include "base/ids.h"
#include "base/result.h"
#include "record/record_reader.h"

namespace beck::client {

/// Chooses the records that a consumer hands out. The others are passed over like markers, and so
/// are committed too.
class RecordSelector {
public:
  enum class Verdict : uint8_t { no, yes, needs_decoding };

  /// On any thread, and without waiting for anything.
  virtual Verdict judge_as_stored(const record::Record& record, std::string_view topic) const = 0;
  /// On the consumer's thread. It may block, and an error ends the reading.
  virtual Result<bool> selects(const record::Record& record, const TopicPartition& partition) = 0;

protected:
  ~RecordSelector() = default;
};

} // namespace beck::client
