#pragma once

#include "inspect/stored_log.h"

namespace beck::inspect {

struct OpenTransaction {
  /// Unless no coordinator in the directories has the producer.
  std::optional<std::string> transactional_id;
  ProducerId producer_id;
  Offset start_offset;
  /// By the coordinator, or else by its first record; -1 if neither says.
  int64_t start_ms = -1;
  /// How it is to be ended, as the end of a sentence.
  std::string remedy;
};

/// Matches the transactions that partitions have open with what the coordinators last wrote, which
/// it reads when first asked.
class OpenTransactions {
public:
  /// `survey` outlives it.
  explicit OpenTransactions(const Survey& survey) : survey_(survey) {}

  /// The one at the log's stable offset, which must be before its end.
  Result<OpenTransaction> oldest_in(StoredLog& log);

private:
  struct CoordinatorEntry {
    std::string id;
    bool is_ongoing = false;
    int64_t start_ms = -1;
    std::set<TopicPartition> partitions;
  };

  void read_coordinators();
  Status read_shard(const Replica& replica);

  const Survey& survey_;
  bool has_read_ = false;
  /// Whether a producer that is not here is known to no coordinator of the cluster.
  bool is_complete_ = false;
  std::map<ProducerId, CoordinatorEntry> by_producer_;
};

} // namespace beck::inspect
