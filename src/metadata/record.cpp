#include "metadata/record.h"

#include "metadata/features.h"
#include "protocol/codec.h"

#include <algorithm>

namespace beck::metadata {
namespace {

constexpr uint32_t frame_version = 1;

protocol::Version version_at(const Record& record, int16_t level) {
  const auto reached = [&](std::initializer_list<int16_t> steps) {
    return static_cast<protocol::Version>(
        std::ranges::count_if(steps, [&](int16_t step) { return level >= step; }));
  };
  using namespace metadata_version;
  if (std::holds_alternative<protocol::RegisterBrokerRecord>(record)) {
    return reached({oldest, migration, directories, cordoned_directories});
  }
  if (std::holds_alternative<protocol::PartitionRecord>(record) ||
      std::holds_alternative<protocol::PartitionChangeRecord>(record)) {
    return reached({directories, eligible_leaders});
  }
  // The oldest that has the fields in use.
  if (const auto* change = std::get_if<protocol::BrokerRegistrationChangeRecord>(&record)) {
    if (change->cordoned_log_dirs) {
      return 3;
    }
    if (!change->log_dirs.empty()) {
      return 2;
    }
    return change->in_controlled_shutdown != 0 ? 1 : 0;
  }
  return 0;
}

template <size_t Index = 0>
Result<std::optional<Record>> decode_type(uint32_t type, protocol::Version version, ByteView body) {
  if constexpr (Index == std::variant_size_v<Record>) {
    return std::nullopt;
  } else {
    using Message = std::variant_alternative_t<Index, Record>;
    if (std::cmp_not_equal(type, Message::schema.key)) {
      return decode_type<Index + 1>(type, version, body);
    }
    BECK_ASSIGN(Message message, protocol::decode<Message>(body, version));
    return Record(std::move(message));
  }
}

} // namespace

Result<Bytes> encode_record(const Record& record, int16_t level) {
  const protocol::Version version = version_at(record, level);
  return std::visit(
      [&](const auto& message) {
        Bytes frame;
        append_unsigned_varint(frame, frame_version);
        append_unsigned_varint(frame, message.schema.key);
        append_unsigned_varint(frame, version);
        return protocol::encode(message, version, std::move(frame));
      },
      record);
}

Result<std::optional<Record>> decode_record(ByteView value) {
  ByteReader in(value);
  const uint32_t frame = in.read_unsigned_varint();
  const uint32_t type = in.read_unsigned_varint();
  const uint32_t version = in.read_unsigned_varint();
  if (in.failed() || frame != frame_version || version > INT16_MAX) {
    return failure(ErrorCode::corrupt_message, "a metadata record has no valid frame");
  }
  return decode_type(type, static_cast<protocol::Version>(version), in.rest());
}

bool is_no_op(ByteView value) {
  constexpr uint32_t no_op_type = 20;
  ByteReader in(value);
  return in.read_unsigned_varint() == frame_version && in.read_unsigned_varint() == no_op_type;
}

} // namespace beck::metadata
