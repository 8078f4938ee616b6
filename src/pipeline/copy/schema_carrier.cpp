#include "pipeline/copy/schema_carrier.h"

#include "pipeline/schemas/topic_registry.h"
#include "registry/store/parsed_schemas.h"

#include <algorithm>
#include <ranges>

namespace beck::pipeline {
namespace {

using schema::RecordPart;

constexpr RecordPart both_parts[] = {RecordPart::key, RecordPart::value};

std::string subject_of(std::string_view topic, RecordPart part) {
  return fmt::format("{}-{}", topic, name_of(part));
}

/// By Confluent's TopicNameStrategy, or by its TopicRecordNameStrategy, which adds a record's name.
bool is_named_after(std::string_view subject, const std::string& topic, RecordPart part) {
  if (!subject.starts_with(topic + '-')) {
    return false;
  }
  const std::string_view rest = subject.substr(topic.size() + 1);
  const bool is_record_name = rest != "key" && rest != "value" && rest.find('-') == rest.npos;
  // A key is much more often a number than one of several kinds of record.
  return rest == name_of(part) || (is_record_name && part == RecordPart::value);
}

Status list_into(registry::Store& store, registry::RegistryClient& client) {
  BECK_ASSIGN(auto all, client.versions_marked_deleted());
  for (registry::Version& version : all) {
    if (store.find(version.key) == nullptr) {
      store.put(std::move(version));
    }
  }
  return {};
}

} // namespace

Status SchemaCarrier::list_source() {
  may_be_stale_ = false;
  const Status listed = list_into(listed_, source_);
  return !listed && reads_schemas_topic_ && is_without_schemas_topic(listed.error()) ? Status()
                                                                                     : listed;
}

Status SchemaCarrier::list_destination() {
  return list_into(present_, destination_);
}

bool SchemaCarrier::has_subjects_for(const std::string& topic) const {
  return std::ranges::any_of(both_parts, [&](RecordPart part) {
    return listed_.subjects().contains(subject_of(topic, part));
  });
}

Status SchemaCarrier::carry_topic(const std::string& topic, const std::string& destination) {
  for (const RecordPart part : both_parts) {
    new_subjects_[subject_of(topic, part)] = subject_of(destination, part);
    BECK_TRY(carry_subject(subject_of(topic, part)));
  }
  return {};
}

bool SchemaCarrier::changes_keys_of(const std::string& topic) const {
  return std::ranges::any_of(
      listed_.versions_of(subject_of(topic, RecordPart::key)), [this](const auto& entry) {
        const auto carried = carried_.find(entry.second.key);
        return carried != carried_.end() && carried->second.id != entry.second.id;
      });
}

Status SchemaCarrier::carry_the_rest() {
  for (const auto& [subject, versions] : listed_.subjects()) {
    BECK_TRY(may_register_ ? carry_subject(subject) : Status());
  }
  return {};
}

const std::string& SchemaCarrier::new_name_of(const std::string& subject) const {
  const auto renamed = new_subjects_.find(subject);
  return renamed != new_subjects_.end() ? renamed->second : subject;
}

// A subject that has versions of its own in the destination keeps its rules.
bool SchemaCarrier::is_copy_of(const std::string& original, const std::string& subject) const {
  return std::ranges::all_of(present_.versions_of(subject), [&](const auto& theirs) {
    return std::ranges::any_of(listed_.versions_of(original), [&](const auto& ours) {
      return ours.second.definition.text == theirs.second.definition.text;
    });
  });
}

Status SchemaCarrier::carry_subject(const std::string& subject) {
  // A run that was killed in add() may have left the checks off.
  const std::string& name = new_name_of(subject);
  if (may_register_ && !present_.versions_of(name).empty() && is_copy_of(subject, name)) {
    BECK_ASSIGN(const auto own, destination_.own_config(name));
    if (own && own->level != nullptr && own->level->name == "NONE") {
      BECK_ASSIGN(const std::string level, source_.compatibility_level(subject));
      BECK_TRY(level == "NONE" ? Status() : destination_.set_compatibility_level(name, level));
    }
  }
  for (const auto& [number, version] : listed_.versions_of(subject)) {
    BECK_TRY(carry(version, 0));
  }
  return {};
}

Result<const registry::Version*> SchemaCarrier::carry(const Version& version, size_t depth) {
  if (const auto known = carried_.find(version.key); known != carried_.end()) {
    return &known->second;
  }
  // So that the subject's latest version stays its latest.
  const auto& siblings = listed_.versions_of(version.key.subject);
  for (auto older = siblings.begin(); may_register_ && older->first < version.key.version;
       ++older) {
    BECK_TRY(carry(older->second, depth));
  }
  registry::Definition definition = version.definition;
  for (registry::SchemaReference& reference : definition.references) {
    const Version* target = listed_.find(reference.key_in(version.context()));
    if (target == nullptr || depth > registry::max_reference_depth) {
      return failure("version {} of subject '{}' refers to '{}', which {} cannot resolve",
                     version.key.version, version.key.subject, reference.subject, source_.place());
    }
    BECK_ASSIGN(const Version* carried, carry(*target, depth + 1));
    reference.subject = carried->key.subject;
    reference.version = carried->key.version;
  }
  const std::string& subject = new_name_of(version.key.subject);
  // A registry that cannot be changed will do if any subject has the schema.
  for (const registry::VersionKey& key : present_.versions_with_guid(definition.guid())) {
    const Version& found = *present_.find(key);
    if (!may_register_ || (key.subject == subject && (!found.is_deleted || version.is_deleted))) {
      return &(carried_[version.key] = found);
    }
  }
  auto added = add(version, subject, definition);
  if (!added) {
    return added.error().within(fmt::format("cannot carry version {} of subject '{}' over",
                                            version.key.version, version.key.subject));
  }
  return &(carried_[version.key] = *std::move(added));
}

Result<registry::Version> SchemaCarrier::add(const Version& version, const std::string& subject,
                                             const registry::Definition& definition) {
  if (!may_register_) {
    return failure("the destination's _schemas lacks it, so the records' ids would mean another "
                   "schema there. Give the URL of the destination's registry, or --no-schemas to "
                   "keep the ids");
  }
  // The source may have had another level when it took this version.
  const bool is_copy_of_subject = is_copy_of(version.key.subject, subject);
  BECK_ASSIGN(const auto own, source_.own_config(version.key.subject));
  const bool has_level = own && own->level != nullptr;
  if (is_copy_of_subject && has_level) {
    BECK_TRY(destination_.set_compatibility_level(subject, own->level->name));
  }
  auto added = destination_.add(subject, definition, false);
  if (is_copy_of_subject && !added && added.error().is(registry::code::incompatible_schema)) {
    BECK_ASSIGN(const std::string level, source_.compatibility_level(version.key.subject));
    BECK_TRY(destination_.set_compatibility_level(subject, "NONE"));
    added = destination_.add(subject, definition, false);
    BECK_TRY(destination_.set_compatibility_level(subject, level));
  }
  BECK_TRY(added);
  added->guid = added->guid.is_set() ? added->guid : definition.guid();
  if (is_copy_of_subject && version.is_deleted) {
    BECK_TRY(destination_.remove(subject, std::to_string(added->key.version), false));
  }
  return added;
}

const registry::Store::Keys& SchemaCarrier::versions_with(const schema::SchemaId& id) const {
  return id.guid.is_set() ? listed_.versions_with_guid(id.guid)
                          : listed_.versions_with_id(registry::default_context, id.number);
}

Result<bool> SchemaCarrier::fits(const Version& version, ByteView payload) {
  const auto [format, is_new] = formats_.try_emplace(version.id);
  if (is_new) {
    auto parsed = source_.parse(version);
    BECK_TRY(parsed || registry::is_verdict(parsed.error()) ? Status() : parsed.error());
    auto made = parsed ? make_schema_format(*std::move(parsed), {}) : parsed.error();
    format->second = made ? *std::move(made) : nullptr;
  }
  decoded_.clear();
  return format->second == nullptr || format->second->decode(payload, decoded_);
}

// Null if the bytes are to stay as they are.
Result<const registry::Version*>
SchemaCarrier::version_in_destination(const record::Record& record, RecordPart part,
                                      const std::string& topic,
                                      const schema::FramedPayload& framed) {
  const schema::SchemaId& id = framed.id;
  const bool may_be_new =
      id.guid.is_set() || id.number > listed_.last_id(registry::default_context);
  if (may_be_stale_ && may_be_new && versions_with(id).empty()) {
    BECK_TRY(list_source());
  }
  const auto& keys = versions_with(id);
  const auto own = std::ranges::find_if(
      keys, [&](const auto& key) { return is_named_after(key.subject, topic, part); });
  if (own != keys.end()) {
    BECK_ASSIGN(const Version* carried, carry(*listed_.find(*own), 0));
    last_[static_cast<size_t>(part)] = {topic, id, carried};
    return carried;
  }
  if (keys.empty()) {
    return nullptr;
  }
  const Version& version = *listed_.find(*keys.begin());
  if (record.last_header(id_header_of(part))) {
    return carry(version, 0);
  }
  const auto& same_id = present_.versions_with_id(registry::default_context, id.number);
  const auto carried = carried_.find(version.key);
  const bool keeps_id =
      carried != carried_.end()
          ? carried->second.id == id.number
          : !same_id.empty() && present_.find(*same_id.begin())->guid == version.guid;
  if (keeps_id || (foreign_ids_ && !(*foreign_ids_)[static_cast<size_t>(part)])) {
    return nullptr;
  }
  BECK_ASSIGN(const bool is_encoded, fits(version, framed.payload));
  if (is_encoded && !foreign_ids_) {
    return failure(
        "the {0} at offset {1} of topic '{2}' may be plain bytes, or may have the schema "
        "id {3} of subject '{4}'. Give --foreign-ids {0} if the topic's {0}s have "
        "schemas, and otherwise --foreign-ids none",
        name_of(part), record.offset, topic, id.number, version.key.subject);
  }
  return is_encoded ? carry(version, 0) : nullptr;
}

Result<bool> SchemaCarrier::rewrite_part(const record::Record& record, RecordPart part,
                                         const std::string& topic, record::NewRecord& contents,
                                         std::vector<record::Header>& headers) {
  std::optional<ByteView>& bytes = part == RecordPart::key ? contents.key : contents.value;
  const auto framed = bytes ? schema::unframe(record, part, scratch_) : std::nullopt;
  if (!framed) {
    return false;
  }
  const LastId& last = last_[static_cast<size_t>(part)];
  const Version* carried = last.carried;
  if (carried == nullptr || last.id != framed->id || last.topic != topic) {
    BECK_ASSIGN(carried, version_in_destination(record, part, topic, *framed));
  }
  if (carried == nullptr) {
    return false;
  }
  const Uuid guid = framed->id.guid;
  if (guid.is_set() ? guid == carried->guid : framed->id.number == carried->id) {
    return false;
  }
  Bytes& text = rewritten_[static_cast<size_t>(part)];
  text.clear();
  if (guid.is_set()) {
    append_big_endian(text += '\1', carried->guid.high);
    append_big_endian(text, carried->guid.low);
  } else {
    schema::append_id_prefix(text, carried->id);
  }
  const auto latest_first = std::views::reverse(headers);
  const auto header = std::ranges::find(latest_first, id_header_of(part), &record::Header::key);
  std::optional<ByteView>& prefixed =
      header != latest_first.end() && header->value ? header->value : bytes;
  prefixed = text.append(prefixed->substr(text.size()));
  return true;
}

Result<bool> SchemaCarrier::rewrite(const record::Record& record, const std::string& topic,
                                    record::NewRecord& contents,
                                    std::vector<record::Header>& headers) {
  BECK_ASSIGN(const bool has_key, rewrite_part(record, RecordPart::key, topic, contents, headers));
  BECK_ASSIGN(const bool has_value,
              rewrite_part(record, RecordPart::value, topic, contents, headers));
  return has_key || has_value;
}

} // namespace beck::pipeline
