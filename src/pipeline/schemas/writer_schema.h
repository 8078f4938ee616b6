#pragma once

#include "pipeline/formats/data_format.h"
#include "pipeline/schemas/schema_file.h"
#include "schema/subject_strategy.h"

namespace beck::pipeline {

/// The schema that a producer is to encode keys or values with. With neither an id nor a file, it
/// is the subject's latest.
struct WriterSchema {
  std::optional<int32_t> id;
  std::optional<SchemaFile> file;
  /// Without this, the subject must have the file's schema already.
  bool registers = true;
  bool normalizes = false;

  /// If it is empty, the next three name it.
  std::string subject;
  schema::SubjectStrategy strategy = schema::SubjectStrategy::topic_name;
  std::string topic;
  schema::RecordPart part = schema::RecordPart::value;

  schema::CodecOptions codec;

  /// Finds or registers the schema, and gives the format that puts its id before each payload.
  /// `found` gets the schema, unless it is null.
  Result<DataFormatPointer> make_format(registry::RegistryClient& registry,
                                        schema::SchemaPointer* found = nullptr) const;
};

} // namespace beck::pipeline
