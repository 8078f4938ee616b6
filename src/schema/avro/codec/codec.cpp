#include "schema/avro/codec/codec.h"

#include "schema/avro/codec/checker.h"
#include "schema/avro/codec/decoder.h"
#include "schema/avro/codec/encoder.h"

namespace beck::schema::avro {
namespace {

/// A date as a number is more likely a spreadsheet's, or 20270102, than the days since 1970.
void add_kinds(const Type& type, ValueKinds& kinds) {
  const bool is_integer = type.kind == Kind::int32 || type.kind == Kind::int64;
  kinds.null |= type.kind == Kind::null;
  kinds.boolean |= type.kind == Kind::boolean;
  kinds.integer |= is_integer && type.logical.kind != Logical::date;
  kinds.fraction |= is_real(type.kind) || type.logical.is_decimal();
  kinds.text |= type.kind == Kind::string;
  kinds.nested |= type.kind == Kind::array || type.kind == Kind::map || type.kind == Kind::record;
  for (const Type* branch : type.branches) {
    add_kinds(*branch, kinds);
  }
}

/// Null if there is none. Of a union, the first branch that has it counts.
const Type* type_of_member(const Type& type, std::string_view name) {
  if (const auto position = type.kind == Kind::record ? type.index.find(name) : std::nullopt) {
    return type.fields[*position].type;
  }
  for (const Type* branch : type.branches) {
    if (const Type* found = type_of_member(*branch, name)) {
      return found;
    }
  }
  return type.kind == Kind::map ? type.element : nullptr;
}

class AvroCodec final : public Codec {
public:
  AvroCodec(const Type& root, JsonStyle style)
      : plan_(root), dialect_(style == JsonStyle::plain ? Dialect::plain : Dialect::avro),
        decoder_(style, encoder_) {}

  Status decode(ByteView payload, std::string& out) override {
    if (is_raw()) {
      out += decoder_.decode_raw(plan_.root(), payload);
      return {};
    }
    return append(decoder_.decode(plan_.root(), payload), out);
  }

  Status encode(const JsonValue& value, Bytes& out) override {
    return is_raw() ? append(bytes_from_json(plan_.root(), value, dialect_), out)
                    : append(encoder_.encode(plan_.root(), value, dialect_), out);
  }

  Status check(ByteView payload) override {
    return is_raw() ? Status() : check_payload(plan_.root(), payload);
  }

  ValueKinds kinds_of(std::optional<std::string_view> member) const override {
    const Type* type = member ? type_of_member(*plan_.root().type, *member) : plan_.root().type;
    ValueKinds kinds{.text = type == nullptr};
    if (type != nullptr) {
      add_kinds(*type, kinds);
    }
    return kinds;
  }

private:
  bool is_raw() const { return plan_.root().kind == Kind::bytes; }

  template <class Text> static Status append(const Result<Text>& result, std::string& out) {
    BECK_TRY(result);
    out += *result;
    return {};
  }

  Plan plan_;
  Dialect dialect_;
  Encoder encoder_;
  Decoder decoder_;
};

} // namespace

std::unique_ptr<Codec> codec_for(const Type& root, JsonStyle style) {
  return std::make_unique<AvroCodec>(root, style);
}

} // namespace beck::schema::avro
