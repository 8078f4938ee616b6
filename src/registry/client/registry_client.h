#pragma once

#include "registry/rest/rest_api.h"
#include "schema/wire_format.h"

namespace beck::registry {

/// Whether the registry has answered, and its answer is about what was asked. Any other error means
/// that it cannot be reached, is unwell, or does not know the caller.
bool is_verdict(const Error& error);

/// Asks any Schema Registry. Every call blocks, and it belongs to one thread. An error that the
/// registry has sent has its code as the cause.
class RegistryClient {
public:
  using Transport = Callback<Result<RestAnswer>(const RestRequest&)>;

  /// `place` is for messages: "the registry at http://localhost:8081".
  RegistryClient(std::string place, Transport transport)
      : place_(std::move(place)), transport_(std::move(transport)) {}

  const std::string& place() const { return place_; }

  /// A `subject` says in which context to look. The answer's subject and version may be unset.
  Result<Version> find(const schema::SchemaId& id, std::string_view subject = "");
  /// `version` is a number or "latest".
  Result<Version> find(std::string_view subject, std::string_view version,
                       bool includes_deleted = false);
  /// Each subject's latest version, by subject.
  Result<std::vector<Version>> latest_versions(bool includes_deleted);
  /// Every version of every subject.
  Result<std::vector<Version>> all_versions(bool includes_deleted);
  /// The same with the deleted ones, each with its GUID and with `is_deleted` set, which not every
  /// registry's list has.
  Result<std::vector<Version>> versions_marked_deleted();
  Result<std::vector<int32_t>> version_numbers(std::string_view subject, bool includes_deleted);
  /// It fetches the references that it has not seen.
  Result<schema::SchemaPointer> parse(const Version& version);

  /// The version of the subject that is this schema. It fails with 404 if there is none.
  Result<Version> look_up(std::string_view subject, const Definition& definition, bool normalizes);
  /// The same, after registering the schema if the subject does not have it.
  Result<Version> add(std::string_view subject, const Definition& definition, bool normalizes);
  /// Why the subject would refuse the schema. None means that it would not.
  Result<std::vector<std::string>> incompatibilities(std::string_view subject,
                                                     const Definition& definition);
  /// An empty `version` means the whole subject.
  Status remove(std::string_view subject, std::string_view version, bool is_permanent);

  // An empty subject means the registry as a whole.
  Result<std::string> compatibility_level(std::string_view subject);
  Status set_compatibility_level(std::string_view subject, std::string_view level);
  /// What is set for the subject itself, if anything. The registry as a whole always has a level.
  Result<std::optional<SubjectConfig>> own_config(std::string_view subject);
  /// What `config` leaves unset stays as it is.
  Status set_config(std::string_view subject, const SubjectConfig& config);
  Status remove_config(std::string_view subject);

private:
  Result<std::vector<Version>> list_versions(bool is_latest_only, bool includes_deleted);
  /// The answer lasts until the next call.
  Result<const JsonValue*> call(std::string_view method, std::string target, std::string body = "");
  Result<Version> call_for_version(std::string_view method, std::string target,
                                   std::string body = "");
  Status fetch_references(const Version& version, size_t level);

  std::string place_;
  Transport transport_;
  JsonDocument document_;
  /// The versions that others refer to.
  std::unique_ptr<Registry> references_ = std::make_unique<Registry>();
};

} // namespace beck::registry
