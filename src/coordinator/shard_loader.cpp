#include "coordinator/shard_loader.h"

#include "record/control_record.h"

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
  if (!batch.is_transactional()) {
    // The later record wins, even if the earlier one's transaction commits later still.
    for (auto& [producer, records] : undecided_) {
      std::erase_if(records, [&](const Record& earlier) { return earlier.key == key; });
    }
    return batch.is_control() ? Status() : machine_.apply(key, record.value);
  }
  if (!batch.is_control()) {
    undecided_[batch.producer_id()].push_back({Bytes(key), std::optional<Bytes>(record.value)});
    return {};
  }
  const auto decided = undecided_.extract(batch.producer_id());
  if (decided && record::control_type_of(record) == record::ControlType::commit) {
    for (const Record& each : decided.mapped()) {
      BECK_TRY(machine_.apply(each.key, each.value));
    }
  }
  return {};
}

Result<Offset> load_shard(replica::Partition& partition, StateMachine& machine) {
  ShardReplay replay(machine);
  return partition.replay([&](const record::Batch& batch) { return replay.apply(batch); });
}

} // namespace beck::coordinator
