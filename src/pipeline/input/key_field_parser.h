#pragma once

#include "base/json_path.h"
#include "pipeline/input/record_parser.h"

namespace beck::pipeline {

struct KeyField {
  JsonPath path;
  /// The path as it was written, for errors.
  std::string name;
  /// Whether the key is given as JSON, for a schema. Otherwise a string loses its quotes.
  bool is_json = false;
  /// Whether a field that is null or missing gives a null key, rather than an error.
  bool may_be_null = false;
};

/// A JSON text is the value, byte for byte, and one of its fields is the key.
class KeyFieldParser final : public RecordParser {
public:
  explicit KeyFieldParser(KeyField field) : field_(std::move(field)) {}

  bool is_blank(std::string_view text) const override;
  Status parse(std::string_view text, client::ProducerRecord& record,
               std::vector<record::Header>& headers) override;

  /// Whether a text is exactly one JSON value. If so, parse() must be called next, with that text,
  /// and does not parse it again.
  bool parse_ahead(std::string_view text);

  /// A warning if values were given null keys and not one had the field, which suggests a typo.
  std::optional<std::string> missing_field_warning() const;

private:
  std::string suggest_field(const JsonValue& root) const;
  Error describe_missing_key(const JsonValue& root) const;

  const KeyField field_;
  JsonDocument document_;
  const JsonValue* parsed_ahead_ = nullptr;
  std::string key_;
  bool has_found_field_ = false;
  /// From the first value that is given a null key: a field with a similar name, or nothing.
  std::optional<std::string> suggested_field_;
};

} // namespace beck::pipeline
