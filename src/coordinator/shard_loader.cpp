#include "coordinator/shard_loader.h"

#include "record/control_record.h"
#include "replica/partition.h"

namespace beck::coordinator {

Status ShardReplay::apply(const record::Batch& batch) {
  BECK_ASSIGN(auto reader, record::RecordReader::open(batch, scratch_));
  for (record::Record record; reader.next(record);) {
    if (const Status taken = take(batch, record); !taken) {
      return taken.error().within(fmt::format("the record at offset {}", record.offset));
    }
  }
  return reader.finish();
}

Status ShardReplay::take(const record::Batch& batch, const record::Record& record) {
  const ByteView key = record.key.value_or("");
  if (!batch.is_control()) {
    return batch.is_transactional() ? machine_.apply_pending(batch.producer_id(), key, record.value)
                                    : machine_.apply(key, record.value);
  }
  if (batch.is_transactional()) {
    machine_.end_transaction(batch.producer_id(),
                             record::control_type_of(record) == record::ControlType::commit);
  }
  return {};
}

Result<Offset> load_shard(replica::Partition& partition, StateMachine& machine) {
  ShardReplay replay(machine);
  return partition.replay([&](const record::Batch& batch) { return replay.apply(batch); });
}

} // namespace beck::coordinator
