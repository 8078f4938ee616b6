#include "pipeline/schemas/writer_schema.h"

#include "base/exit_status.h"

namespace beck::pipeline {
namespace {

using registry::RegistryClient;

Result<std::string> subject_of(const WriterSchema& wanted, std::string_view record_name) {
  if (!wanted.subject.empty()) {
    return wanted.subject;
  }
  if ((wanted.topic.empty() && wanted.strategy != schema::SubjectStrategy::record_name) ||
      (record_name.empty() && wanted.strategy != schema::SubjectStrategy::topic_name)) {
    return usage_error("its subject cannot be told; name the topic, or give --{}-subject",
                       name_of(wanted.part));
  }
  return subject_for(wanted.strategy, wanted.topic, wanted.part, record_name);
}

Result<registry::Version> version_of_file(const WriterSchema& wanted, RegistryClient& registry) {
  using enum SchemaFile::Imports;
  BECK_ASSIGN(const registry::Definition definition,
              wanted.file->with_references(registry, wanted.registers ? registered : looked_up));
  // Nothing is registered that could not be used.
  const auto parsed = registry.parse({.key = {wanted.subject}, .definition = definition});
  if (!parsed) {
    return failure("{}: {}{}", wanted.file->path, parsed.error().message,
                   definition.format == schema::Format::json && wanted.file->path.ends_with(".json")
                       ? "; if it is Avro, give it the ending .avsc"
                       : "");
  }
  BECK_TRY((*parsed)->make_codec(wanted.codec));
  BECK_ASSIGN(const std::string subject,
              subject_of(wanted, wanted.codec.message.empty() ? (*parsed)->record_name()
                                                              : wanted.codec.message));
  return wanted.registers ? registry.add(subject, definition, wanted.normalizes)
                          : registry.look_up(subject, definition, wanted.normalizes);
}

Result<registry::Version> version_to_write(const WriterSchema& wanted, RegistryClient& registry) {
  if (wanted.id) {
    return registry.find(schema::SchemaId{*wanted.id}, wanted.subject);
  }
  if (wanted.file) {
    return version_of_file(wanted, registry);
  }
  BECK_ASSIGN(const std::string subject, subject_of(wanted, wanted.codec.message));
  return registry.find(subject, "latest");
}

} // namespace

Result<DataFormatPointer> WriterSchema::make_format(RegistryClient& registry,
                                                    schema::SchemaPointer* found) const {
  BECK_ASSIGN(const registry::Version version, version_to_write(*this, registry));
  BECK_ASSIGN(schema::SchemaPointer parsed, registry.parse(version));
  if (!codec.message.empty() && parsed->format() != schema::Format::protobuf) {
    return usage_error("only Protobuf has messages to choose from, and the schema is {}",
                       name_of(parsed->format()));
  }
  if (found != nullptr) {
    *found = parsed;
  }
  Bytes prefix;
  schema::append_id_prefix(prefix, version.id);
  return make_schema_format(std::move(parsed), codec, std::move(prefix));
}

} // namespace beck::pipeline
