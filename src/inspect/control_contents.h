#pragma once

#include "record/control_record.h"

namespace beck::inspect {

/// A record of a control batch, decoded.
struct ControlContents {
  record::ControlType type = {};
  /// Of a commit or an abort.
  int32_t coordinator_epoch = -1;
  /// Of KRaft's own types, as Kafka prints them. Empty for others.
  std::string json;

  static Result<ControlContents> decode(const record::Record& record);
};

} // namespace beck::inspect
