#pragma once

#include "base/bytes.h"
#include "base/json_document.h"

#include <optional>
#include <span>
#include <vector>

namespace beck::schema {

enum class Format : uint8_t { avro, protobuf, json };

/// The registry's "schemaType": "AVRO", "PROTOBUF" or "JSON".
std::string_view name_of(Format format);
std::optional<Format> format_named(std::string_view name);

/// The longest text of a schema. With its references it has to fit a record of `_schemas`.
constexpr size_t max_text_bytes = 1 * mebibyte;
/// How deep the types in a schema, and the values in a payload, may be nested.
constexpr size_t max_depth = 100;

enum class JsonStyle : uint8_t {
  /// What a person would write: unions unwrapped, decimals as exact numbers, times in ISO 8601,
  /// bytes in base64, and 64-bit integers as exact numbers. It encodes back to the same value.
  plain,
  /// What Confluent's console consumers print and its console producers read.
  console,
};

struct CodecOptions {
  JsonStyle style = JsonStyle::plain;
  /// The Protobuf message to encode, by its full or its last name. Empty means the file's first.
  std::string message;
  /// Whether a Protobuf payload starts with message indexes, as it does behind a schema's id.
  /// Without them `message` is also the one to decode.
  bool has_message_indexes = true;
};

/// What a schema takes in some place, for making JSON of a text that has no type, such as a cell
/// of CSV. A date, an enum's symbol or base64 is a string without being `text`.
struct ValueKinds {
  bool null = false;
  bool boolean = false;
  bool integer = false;
  /// Numbers that need not be whole.
  bool fraction = false;
  /// Any string.
  bool text = false;
  /// Arrays or objects.
  bool nested = false;
};

/// Turns the payloads of one schema into JSON and back. A payload is what follows the schema's id.
/// A codec keeps buffers, so it belongs to one thread, and its schema must outlive it. An error
/// names the field, as in field_path.h. After one, `out` may hold a part of the result.
class Codec {
public:
  virtual ~Codec() = default;

  /// Appends one line of JSON, without a newline. Bytes left over after the value are an error.
  virtual Status decode(ByteView payload, std::string& out) = 0;
  /// Appends the payload of a value that fits the schema. Nothing is dropped or rounded silently.
  virtual Status encode(const JsonValue& value, Bytes& out) = 0;
  /// Succeeds if the payload is a valid value of the schema.
  virtual Status check(ByteView payload) = 0;
  /// The same for a thread that must not be held up. It gives nothing where the schema would make
  /// the check take far longer than reading the payload does.
  virtual std::optional<Status> check_briefly(ByteView payload) { return check(payload); }

  /// What encode() takes for this member of an object, or without one for the whole value. Where
  /// the schema does not say, it is text.
  virtual ValueKinds kinds_of(std::optional<std::string_view> member) const = 0;

  /// The full name of the Protobuf message that decode() last met, unless it is the file's first.
  virtual std::string_view decoded_message() const { return {}; }
  /// Has encode() write this Protobuf message from now on, named as in CodecOptions.
  virtual Status choose_message(std::string_view) { return {}; }
};

/// A parsed schema. It never changes, so any thread may use it.
class Schema {
public:
  virtual ~Schema() = default;

  virtual Format format() const = 0;
  /// The text as Confluent's registry rewrites it for storing, byte for byte.
  virtual std::string stored_text() const = 0;
  /// The same with `normalize=true`.
  virtual std::string normalized_text() const = 0;
  /// The text for the registry's `format` parameter, such as "serialized" or "resolved". Nothing
  /// means that it is the stored text.
  virtual std::optional<std::string> formatted_text(std::string_view) const { return std::nullopt; }
  /// What RecordNameStrategy names the subject after: the full name of Avro's top type or of
  /// Protobuf's first message, or a JSON Schema's title. It may be empty.
  virtual std::string record_name() const = 0;
  /// Whether some JSON array may be a value of it. In doubt it is true.
  virtual bool admits_arrays() const { return true; }

  /// Why a reader with this schema cannot read what was written with `writer`, which has the same
  /// format. Each is a sentence that names the field. None means that it can.
  virtual std::vector<std::string> reasons_not_to_read(const Schema& writer) const = 0;

  virtual Result<std::unique_ptr<Codec>> make_codec(const CodecOptions& options) const = 0;
};

using SchemaPointer = std::shared_ptr<const Schema>;

/// Another schema, of the same format, under the name by which a schema's text mentions it: a
/// type's full name, an import's path or a `$ref`.
struct Reference {
  std::string name;
  SchemaPointer schema;
};

enum class Strictness : uint8_t {
  /// For a schema that is to be registered.
  strict,
  /// For one that a registry has already accepted, perhaps under older rules.
  lenient,
};

/// The schema keeps the references, and sees those of the references too. The error says what is
/// wrong and where.
Result<SchemaPointer> parse_schema(Format format, std::string_view text,
                                   std::span<const Reference> references = {},
                                   Strictness strictness = Strictness::strict);

} // namespace beck::schema
