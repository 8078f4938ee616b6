#pragma once

#include "cmd/cli/arguments.h"
#include "pipeline/plugin_properties.h"
#include "pipeline/schemas/writer_schema.h"

// The flags, and the properties of Confluent's readers, by which produce encodes keys and values.

namespace beck::cmd {

FlagGroup encoding_group();

/// How one part is to be encoded. At most one of `format` and `schema` is set.
struct PartEncoding {
  pipeline::DataFormatPointer format;
  std::optional<pipeline::WriterSchema> schema;
  /// What make_formats() has found for `schema`.
  schema::SchemaPointer found;

  bool takes_json() const { return schema || (format && format->is_json()); }
};

struct Encoding {
  /// By schema::RecordPart.
  std::array<PartEncoding, 2> parts;
  /// Those of the reader's properties that are about the registry.
  Properties registry_settings;

  /// It reads files, and asks nobody. `reader` is null unless the input is lines.
  static Result<Encoding> from(const Arguments& arguments, pipeline::PluginProperties* reader,
                               const std::string& topic);

  /// Finds or registers the schemas, and gives up the parts' formats.
  Result<std::array<pipeline::DataFormatPointer, 2>>
  make_formats(registry::RegistryClient& registry);
};

} // namespace beck::cmd
