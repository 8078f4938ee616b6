#include "coordinator/shard_loader.h"

#include "record/control_record.h"

namespace beck::coordinator {

Result<Offset> load_shard(replica::Partition& partition, StateMachine& machine) {
  Buffer scratch;
  std::map<ProducerId, std::vector<Record>> undecided;
  const auto take = [&](const record::Batch& batch, const record::Record& record) -> Status {
    const ByteView key = record.key.value_or("");
    if (!batch.is_transactional()) {
      // The later record wins, even if the earlier one's transaction commits later still.
      for (auto& [producer, records] : undecided) {
        std::erase_if(records, [&](const Record& earlier) { return earlier.key == key; });
      }
      return batch.is_control() ? Status() : machine.apply(key, record.value);
    }
    if (!batch.is_control()) {
      undecided[batch.producer_id()].push_back({Bytes(key), std::optional<Bytes>(record.value)});
      return {};
    }
    const auto decided = undecided.extract(batch.producer_id());
    if (decided && record::control_type_of(record) == record::ControlType::commit) {
      for (const Record& each : decided.mapped()) {
        BECK_TRY(machine.apply(each.key, each.value));
      }
    }
    return {};
  };
  return partition.replay([&](const record::Batch& batch) -> Status {
    BECK_ASSIGN(auto reader, record::RecordReader::open(batch, scratch));
    for (record::Record record; reader.next(record);) {
      if (const Status taken = take(batch, record); !taken) {
        return taken.error().within(fmt::format("the record at offset {}", record.offset));
      }
    }
    return reader.finish();
  });
}

} // namespace beck::coordinator
