#include "inspect/open_transactions.h"

#include "base/logging.h"
#include "coordinator/transaction/transaction_shard.h"
#include "inspect/stored_shard.h"
#include "protocol/topic_name.h"

#include <algorithm>

namespace beck::inspect {
namespace {

/// As one word of a shell's command line, which beck does not take for a flag.
std::string as_operand(const std::string& name) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  const std::string dashes = name.starts_with('-') ? "-- " : "";
  if (std::ranges::all_of(name, is_plain)) {
    return dashes + name;
  }
  std::string quoted;
  for (const char letter : name) {
    quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  }
  return fmt::format("{}'{}'", dashes, quoted);
}

} // namespace

Status OpenTransactions::read_shard(const Replica& replica) {
  BECK_ASSIGN(StoredLog log, StoredLog::open(survey_, replica));
  coordinator::TransactionShard shard;
  BECK_TRY(replay_shard(log, shard));
  for (const auto& listed : shard.list({})) {
    const auto described = shard.describe(listed.transactional_id);
    CoordinatorEntry& known = by_producer_[listed.producer_id];
    known.id = listed.transactional_id;
    known.is_ongoing = known.is_ongoing || described.transaction_state == "Ongoing";
    known.start_ms = std::max(known.start_ms, described.transaction_start_time_ms);
    for (const auto& topic : described.topics) {
      for (const int32_t index : topic.partitions) {
        known.partitions.insert({topic.topic, index});
      }
    }
  }
  return log.damage().empty() ? Status() : Error{.message = *log.damage().begin()};
}

void OpenTransactions::read_coordinators() {
  std::set<int32_t> shards;
  for (const Replica& replica : survey_.replicas) {
    if (replica.name.topic != protocol::transaction_state_topic) {
      continue;
    }
    if (const Status read = read_shard(replica)) {
      shards.insert(replica.name.partition);
    } else {
      log_warning("some transactional ids are not known: {}", read.error().message);
    }
  }
  const auto* topic = survey_.metadata.image->topics.find(protocol::transaction_state_topic);
  is_complete_ = survey_.has_whole_metadata() &&
                 (topic == nullptr || shards.size() == topic->partitions.size());
}

Result<OpenTransaction> OpenTransactions::oldest_in(StoredLog& log) {
  if (!std::exchange(has_read_, true)) {
    read_coordinators();
  }
  BECK_ASSIGN(const storage::ProducerState* const producers, log.producers());
  OpenTransaction open{.start_offset = producers->first_unstable_offset()};
  for (const storage::ProducerSnapshotEntry& producer : producers->snapshot()) {
    if (producer.transaction_first_offset == open.start_offset) {
      open.producer_id = producer.producer_id;
    }
  }
  const TopicPartition& name = log.replica().name;
  const auto known = by_producer_.find(open.producer_id);
  const bool is_known = known != by_producer_.end();
  if (is_known) {
    open.transactional_id = known->second.id;
  }
  if (is_known && known->second.partitions.contains(name)) {
    open.start_ms = known->second.start_ms;
    open.remedy = known->second.is_ongoing
                      ? "to abort it: beck transactions terminate " + as_operand(known->second.id)
                      : "it is decided, and a running broker is about to end it";
    return open;
  }
  BECK_TRY(log.visit(open.start_offset, [&](const record::Batch& batch) {
    open.start_ms = batch.max_timestamp();
    return false;
  }));
  open.remedy =
      is_known || is_complete_
          ? fmt::format("it hangs; to abort it: beck transactions abort {} -p {} --start-offset {}",
                        name.topic, name.partition, open.start_offset)
          : fmt::format("its coordinator may be elsewhere; to see if it hangs: beck transactions "
                        "find-hanging {} -p {}",
                        name.topic, name.partition);
  return open;
}

} // namespace beck::inspect
