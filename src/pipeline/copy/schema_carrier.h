#pragma once

#include "pipeline/copy/copy_options.h"
#include "pipeline/formats/data_format.h"
#include "record/batch_builder.h"

#include <array>

namespace beck::pipeline {

/// Registers the source's schemas in the destination's registry, and gives records the ids that
/// their schemas have there. Its calls block, and it knows only the default context.
///
/// Plain bytes, such as a number, may begin like a schema id. So an id counts if it is in a header,
/// or in a subject that is named after the topic. Any other is plain if the bytes do not fit its
/// schema. If they do, only the user can tell.
class SchemaCarrier {
public:
  /// The clusters outlive it. If the destination has no registry's URL, a schema that it lacks is
  /// an error. `foreign_ids` is as in CopyOptions.
  SchemaCarrier(SourceCluster& source, DestinationCluster& destination, ForeignIds foreign_ids)
      : source_(source.registry), destination_(destination.registry),
        reads_schemas_topic_(!source.has_registry_url), may_register_(destination.has_registry_url),
        foreign_ids_(foreign_ids) {}

  /// Lists the source's schemas, of which there are none without a topic _schemas. Call it again
  /// before records that were written since are shown.
  Status list_source();
  Status list_destination();
  bool has_schemas() const { return !listed_.subjects().empty(); }
  bool has_subjects_for(const std::string& topic) const;

  /// Carries every version of the topic's two subjects over, under the destination's name.
  Status carry_topic(const std::string& topic, const std::string& destination);
  /// After that: whether the topic's keys get other bytes, and so hash to other partitions.
  bool changes_keys_of(const std::string& topic) const;
  /// The same as carry_topic() for all other subjects.
  Status carry_the_rest();

  /// From now on an id that is newer than the list has the list read again, once.
  void expect_new_schemas() { may_be_stale_ = true; }

  /// Changes the ids in `contents`, which is `record` of the source's `topic`, and tells whether
  /// any differed. What it points to lasts until the next call.
  Result<bool> rewrite(const record::Record& record, const std::string& topic,
                       record::NewRecord& contents, std::vector<record::Header>& headers);

private:
  using Version = registry::Version;

  const registry::Store::Keys& versions_with(const schema::SchemaId& id) const;
  Result<bool> fits(const Version& version, ByteView payload);
  Result<const Version*> version_in_destination(const record::Record& record,
                                                schema::RecordPart part, const std::string& topic,
                                                const schema::FramedPayload& framed);
  const std::string& new_name_of(const std::string& subject) const;
  bool is_copy_of(const std::string& original, const std::string& subject) const;
  Status carry_subject(const std::string& subject);
  Result<const Version*> carry(const Version& version, size_t depth);
  Result<Version> add(const Version& version, const std::string& subject,
                      const registry::Definition& definition);
  Result<bool> rewrite_part(const record::Record& record, schema::RecordPart part,
                            const std::string& topic, record::NewRecord& contents,
                            std::vector<record::Header>& headers);

  registry::RegistryClient& source_;
  registry::RegistryClient& destination_;
  const bool reads_schemas_topic_;
  const bool may_register_;
  const ForeignIds foreign_ids_;
  bool may_be_stale_ = false;
  registry::Store listed_;
  registry::Store present_;
  /// The destination's name of each subject that has another.
  std::map<std::string, std::string> new_subjects_;
  /// The destination's version for each of the source's.
  std::map<registry::VersionKey, Version> carried_;
  /// Null for a schema that cannot be parsed.
  std::map<int32_t, DataFormatPointer> formats_;
  /// The last id that each part of a record had, if its subject has that, and what it becomes.
  struct LastId {
    std::string topic;
    schema::SchemaId id;
    const Version* carried = nullptr;
  };
  std::array<LastId, 2> last_;
  std::array<Bytes, 2> rewritten_;
  Bytes scratch_;
  std::string decoded_;
};

} // namespace beck::pipeline
