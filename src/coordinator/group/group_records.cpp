#include "coordinator/group/group_records.h"

#include "coordinator/record_codec.h"

namespace beck::coordinator {
using namespace protocol;

Record encode_change(const OffsetChange& change) {
  // Only version 1 has an expiry time, which only old clients ask for.
  const bool expires = change.value && change.value->expire_timestamp != -1;
  return encode_record(
      OffsetCommitKey{change.group, change.partition.topic, change.partition.partition},
      change.value, expires ? 1 : 4);
}

Record encode_change(const GroupChange& change) {
  return encode_record(GroupMetadataKey{change.group}, change.value, 3);
}

Result<Change> decode_change(ByteView key, std::optional<ByteView> value) {
  ByteReader in(key);
  const auto type = in.read<int16_t>();
  if (type == GroupMetadataKey::schema.key) {
    BECK_ASSIGN(GroupMetadataKey group, decode<GroupMetadataKey>(in.rest(), 0));
    BECK_ASSIGN(auto metadata, decode_value<GroupMetadataValue>(value));
    return GroupChange{std::move(group.group), std::move(metadata)};
  }
  // The older key differs only in its type.
  if (type == OffsetCommitKey::schema.key || type == LegacyOffsetCommitKey::schema.key) {
    BECK_ASSIGN(OffsetCommitKey place, decode<OffsetCommitKey>(in.rest(), 0));
    BECK_ASSIGN(auto offset, decode_value<OffsetCommitValue>(value));
    return OffsetChange{
        std::move(place.group), {std::move(place.topic), place.partition}, std::move(offset)};
  }
  return std::monostate();
}

} // namespace beck::coordinator
