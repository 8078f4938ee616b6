#include "protocol/message_reader.h"

namespace beck::protocol {

Status MessageReader::decode(const Schema& schema, void* message, Visit visit_fields,
                             Version version, ByteReader& in) {
  MessageReader reader(in, version, schema.is_flexible(version));
  reader.read_fields(message, visit_fields);
  return reader.outcome(schema);
}

void MessageReader::read_fields(void* value, Visit visit_fields) {
  Pass pass{*this};
  visit_fields(value, pass);
  for (uint32_t count = flexible_ ? in_.read_unsigned_varint() : 0; count > 0; --count) {
    pass.tag = in_.read_unsigned_varint();
    ByteReader contents(in_.read_bytes(in_.read_unsigned_varint()));
    if (in_.failed()) {
      return;
    }
    std::swap(in_, contents);
    visit_fields(value, pass);
    std::swap(in_, contents);
    if (contents.failed()) {
      in_.fail();
    }
  }
}

Status MessageReader::outcome(const Schema& schema) const {
  if (!schema.has(version_)) {
    return failure(ErrorCode::unsupported_version, "{} has no version {}", schema.name, version_);
  }
  if (elements_ > max_array_elements) {
    return failure(ErrorCode::invalid_request, "{} has more than the limit of {} array elements",
                   schema.name, max_array_elements);
  }
  if (in_.failed()) {
    return failure(ErrorCode::invalid_request, "{} version {} is cut short or malformed",
                   schema.name, version_);
  }
  return {};
}

std::optional<size_t> MessageReader::read_length(bool nullable) {
  return check_length(flexible_ ? int64_t{in_.read_unsigned_varint()} - 1 : in_.read<int32_t>(),
                      nullable);
}

std::optional<size_t> MessageReader::check_length(int64_t length, bool nullable) {
  if (length < 0 ? !nullable : std::cmp_greater(length, in_.remaining())) {
    in_.fail();
  }
  return length < 0 || in_.failed() ? std::nullopt : std::optional<size_t>(length);
}

bool MessageReader::read_text(std::string& text, const Field& field, bool nullable) {
  const bool has_short_length = !field.is_binary && (!flexible_ || field.is_never_compact);
  const auto length =
      has_short_length ? check_length(in_.read<int16_t>(), nullable) : read_length(nullable);
  if (!length) {
    return false;
  }
  if (!field.is_binary && *length > INT16_MAX) {
    in_.fail();
    return false;
  }
  text = in_.read_bytes(*length);
  return true;
}

bool MessageReader::spend_elements(size_t count) {
  elements_ += count;
  if (elements_ > max_array_elements) {
    in_.fail();
  }
  return !in_.failed();
}

} // namespace beck::protocol
