#pragma once

#include "protocol/field.h"

// What several of the transactions' messages have in common.

namespace beck::protocol {

struct TopicIndexes {
  std::string name;
  std::vector<int32_t> partition_indexes;

  static void fields(auto& m, auto& v) {
    v(m.name, Field("Name"));
    v(m.partition_indexes, Field("PartitionIndexes"));
  }
};

struct PartitionOutcome {
  int32_t partition_index = 0;
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& m, auto& v) {
    v(m.partition_index, Field("PartitionIndex"));
    v(m.error_code, Field("ErrorCode"));
  }
};

struct TopicOutcomes {
  std::string name;
  std::vector<PartitionOutcome> partitions;

  static void fields(auto& m, auto& v) {
    v(m.name, Field("Name"));
    v(m.partitions, Field("Partitions"));
  }
};

} // namespace beck::protocol
