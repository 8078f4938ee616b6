#include "pipeline/search/packed_record.h"

namespace beck::pipeline {

void PackedRecord::append(Buffer& out, const client::ConsumedRecord& record,
                          const TopicPartition* partition) {
  const ByteView key = record.key.value_or("");
  const ByteView value = record.value.value_or("");
  const size_t size = sizeof(Head) + key.size() + value.size() + record.encoded_headers.size();
  const Head head{static_cast<uint32_t>(size),
                  record.sequence,
                  partition,
                  record.offset.value,
                  record.timestamp,
                  record.producer_id.value,
                  record.key ? static_cast<int32_t>(key.size()) : -1,
                  record.value ? static_cast<int32_t>(value.size()) : -1,
                  record.header_count,
                  record.producer_epoch.value,
                  record.has_log_append_time,
                  record.has_timestamp,
                  record.is_transactional};
  out.spare(size);
  for (const ByteView part : {ByteView(reinterpret_cast<const char*>(&head), sizeof(head)), key,
                              value, record.encoded_headers}) {
    out.append(part);
  }
}

client::ConsumedRecord PackedRecord::unpack() const {
  const auto head = field<Head>(0);
  ByteReader in(bytes().substr(sizeof(Head)));
  const auto part = [&](int32_t size) {
    return size < 0 ? std::nullopt : std::optional(in.read_bytes(size));
  };
  client::ConsumedRecord record;
  record.partition = head.partition;
  record.offset = Offset(head.offset);
  record.timestamp = head.timestamp;
  record.key = part(head.key_size);
  record.value = part(head.value_size);
  record.header_count = head.header_count;
  record.encoded_headers = in.rest();
  record.has_log_append_time = head.has_log_append_time;
  record.has_timestamp = head.has_timestamp;
  record.is_transactional = head.is_transactional;
  record.producer_id = ProducerId(head.producer_id);
  record.producer_epoch = ProducerEpoch(head.producer_epoch);
  record.sequence = head.sequence;
  return record;
}

} // namespace beck::pipeline
