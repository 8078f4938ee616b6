#include "protocol/message_writer.h"

namespace beck::protocol {

Status MessageWriter::encode(Outgoing& out, const Schema& schema, const void* message,
                             Visit visit_fields, Version version) {
  BECK_INVARIANT(schema.has(version));
  MessageWriter writer(out, version, schema.is_flexible(version));
  writer.write_fields(message, visit_fields);
  return writer.outcome(schema);
}

void MessageWriter::write_fields(const void* value, Visit visit_fields) {
  Pass pass{*this, value};
  visit_fields(pass);
  if (flexible_ && pass.has_tagged_fields) {
    visit_fields(pass);
  }
  if (flexible_) {
    write_tagged_fields(std::move(pass.tagged));
  }
}

Status MessageWriter::outcome(const Schema& schema) const {
  if (overlong_field_ != nullptr) {
    return failure(ErrorCode::invalid_request, "{} in {} is longer than the limit of {} bytes",
                   overlong_field_, schema.name, INT16_MAX);
  }
  return {};
}

void MessageWriter::write(const Records& records, const Field&) {
  write_length(records.size());
  out_.bytes += records.view;
  if (records.range.length > 0) {
    out_.splices.push_back({out_.bytes.size(), records.range});
  }
}

void MessageWriter::write_integer(uint64_t value, size_t size) {
  char bytes[sizeof value];
  store_big_endian(bytes, value);
  out_.bytes.append(bytes + sizeof value - size, size);
}

void MessageWriter::write_length(int64_t length) {
  if (flexible_) {
    append_unsigned_varint(out_.bytes, length + 1);
  } else {
    write_integer(length, sizeof(int32_t));
  }
}

void MessageWriter::write_text_length(int64_t length, const Field& field) {
  if (!field.is_binary && (!flexible_ || field.is_never_compact)) {
    write_integer(length, sizeof(int16_t));
  } else {
    write_length(length);
  }
}

void MessageWriter::write_text(std::string_view text, const Field& field) {
  if (!field.is_binary && text.size() > INT16_MAX) {
    overlong_field_ = field.name;
  }
  write_text_length(std::ssize(text), field);
  out_.bytes += text;
}

void MessageWriter::move_tail(size_t start, int16_t tag, TaggedFields& fields) {
  fields.push_back({tag, out_.bytes.substr(start)});
  out_.bytes.resize(start);
}

void MessageWriter::write_tagged_fields(TaggedFields fields) {
  std::ranges::sort(fields, {}, &TaggedField::tag);
  append_unsigned_varint(out_.bytes, fields.size());
  for (const TaggedField& field : fields) {
    append_unsigned_varint(out_.bytes, field.tag);
    append_unsigned_varint(out_.bytes, field.contents.size());
    out_.bytes += field.contents;
  }
}

} // namespace beck::protocol
