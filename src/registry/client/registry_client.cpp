#include "registry/client/registry_client.h"

#include "base/text.h"
#include "http/url.h"
#include "registry/store/json_members.h"

namespace beck::registry {
namespace {

using http::percent_encode;

std::string subject_path(std::string_view subject) {
  return "/subjects/" + percent_encode(subject);
}

std::string config_path(std::string_view subject) {
  return subject.empty() ? "/config" : "/config/" + percent_encode(subject);
}

std::string body_of(const Definition& definition) {
  std::string body;
  JsonWriter json(body);
  definition.write(json.begin_object());
  json.end_object();
  return body;
}

} // namespace

bool is_verdict(const Error& error) {
  // A code of three digits comes from the web server, and not from the registry behind it.
  const auto number = static_cast<int>(http::code_of(error));
  return number >= 40'300 && number < 50'000;
}

Result<const JsonValue*> RegistryClient::call(std::string_view method, std::string target,
                                              std::string body) {
  BECK_ASSIGN(const RestAnswer answer,
              transport_({std::string(method), std::move(target), std::move(body)}));
  auto parsed = document_.parse(answer.body);
  if (parsed && answer.status == http::status::ok) {
    return parsed;
  }
  auto number = static_cast<int32_t>(answer.status);
  std::string message;
  if (!parsed || !read_member(**parsed, "error_code", number) ||
      !read_member(**parsed, "message", message) || message.empty()) {
    message =
        fmt::format("HTTP {}, and not as a Schema Registry would", static_cast<int>(answer.status));
  }
  const Error error = http::refusal(HttpCode(number), "{}", message);
  if (answer.status == http::status::unauthorized) {
    return http::refusal(
        answer.status,
        "{} refuses the login: {}; give one with -X basic.auth.user.info=USER:PASSWORD", place_,
        message);
  }
  return is_verdict(error) ? error : error.within(place_ + " answers");
}

Result<Version> RegistryClient::call_for_version(std::string_view method, std::string target,
                                                 std::string body) {
  BECK_ASSIGN(const JsonValue* answer, call(method, std::move(target), std::move(body)));
  auto version =
      answer->find_set("schema") != nullptr ? Version::read(*answer) : failure("it has no schema");
  return version ? std::move(version)
                 : version.error().within(fmt::format("the answer of {}", place_));
}

Result<Version> RegistryClient::find(const schema::SchemaId& id, std::string_view subject) {
  BECK_ASSIGN(Version version,
              call_for_version(
                  "GET", fmt::format("/schemas/{}/{}{}{}", id.guid.is_set() ? "guids" : "ids",
                                     id.to_string(),
                                     subject.empty() ? "" : "?subject=", percent_encode(subject))));
  version.id = id.number;
  return version;
}

Result<Version> RegistryClient::find(std::string_view subject, std::string_view version,
                                     bool includes_deleted) {
  return call_for_version("GET", fmt::format("{}/versions/{}{}", subject_path(subject),
                                             percent_encode(version),
                                             includes_deleted ? "?deleted=true" : ""));
}

Result<std::vector<Version>> RegistryClient::latest_versions(bool includes_deleted) {
  return list_versions(true, includes_deleted);
}

Result<std::vector<Version>> RegistryClient::all_versions(bool includes_deleted) {
  return list_versions(false, includes_deleted);
}

Result<std::vector<Version>> RegistryClient::versions_marked_deleted() {
  BECK_ASSIGN(auto all, all_versions(true));
  BECK_ASSIGN(const auto live, all_versions(false));
  std::set<VersionKey> live_keys;
  for (const Version& version : live) {
    live_keys.insert(version.key);
  }
  for (Version& version : all) {
    version.is_deleted = !live_keys.contains(version.key);
    version.guid = version.guid.is_set() ? version.guid : version.definition.guid();
  }
  return all;
}

Result<std::vector<Version>> RegistryClient::list_versions(bool is_latest_only,
                                                           bool includes_deleted) {
  // Confluent's registry cuts a longer page short.
  constexpr uint32_t page_size = 1000;
  std::vector<Version> versions;
  for (uint32_t count = page_size; count == page_size;) {
    BECK_ASSIGN(
        const JsonValue* page,
        call("GET",
             fmt::format("/schemas?subjectPrefix=:*:&latestOnly={}&deleted={}&offset={}&limit={}",
                         is_latest_only, includes_deleted, versions.size(), page_size)));
    const size_t known = versions.size();
    for (const JsonValue& item : *page) {
      BECK_ASSIGN(Version version, Version::read(item));
      // One that ignores the offset would give the same page for ever.
      if (known > 0 && version.key == versions.front().key) {
        return versions;
      }
      versions.push_back(std::move(version));
    }
    count = page->size;
  }
  return versions;
}

Result<std::vector<int32_t>> RegistryClient::version_numbers(std::string_view subject,
                                                             bool includes_deleted) {
  BECK_ASSIGN(
      const JsonValue* list,
      call("GET", fmt::format("{}/versions?deleted={}", subject_path(subject), includes_deleted)));
  std::vector<int32_t> numbers;
  for (const JsonValue& item : *list) {
    numbers.push_back(parse_number<int32_t>(item.text).value_or(0));
  }
  return numbers;
}

Status RegistryClient::fetch_references(const Version& version, size_t level) {
  // Past the limits, parsing says what is wrong.
  if (level > max_reference_depth || version.definition.references.size() > max_references) {
    return {};
  }
  for (const SchemaReference& reference : version.definition.references) {
    const VersionKey key = reference.key_in(version.context());
    if (references_->store.find(key) == nullptr) {
      BECK_ASSIGN(Version target, find(key.subject, std::to_string(key.version), true));
      target.key = key;
      BECK_TRY(fetch_references(target, level + 1));
      references_->store.put(std::move(target));
    }
  }
  return {};
}

Result<schema::SchemaPointer> RegistryClient::parse(const Version& version) {
  BECK_TRY(fetch_references(version, 0));
  auto parsed =
      references_->parsed.parse(version.definition, version.context(), schema::Strictness::lenient);
  return parsed ? std::move(parsed)
                : http::refusal(code::invalid_schema, "the schema is not valid: {}",
                                parsed.error().message);
}

Result<Version> RegistryClient::look_up(std::string_view subject, const Definition& definition,
                                        bool normalizes) {
  return call_for_version("POST", fmt::format("{}?normalize={}", subject_path(subject), normalizes),
                          body_of(definition));
}

Result<Version> RegistryClient::add(std::string_view subject, const Definition& definition,
                                    bool normalizes) {
  BECK_TRY(call("POST", fmt::format("{}/versions?normalize={}", subject_path(subject), normalizes),
                body_of(definition)));
  // Older registries answer with only the id.
  return look_up(subject, definition, normalizes);
}

Result<std::vector<std::string>> RegistryClient::incompatibilities(std::string_view subject,
                                                                   const Definition& definition) {
  BECK_ASSIGN(const JsonValue* answer,
              call("POST",
                   fmt::format("/compatibility{}/versions?verbose=true", subject_path(subject)),
                   body_of(definition)));
  std::vector<std::string> reasons;
  if (const JsonValue* verdict = answer->find("is_compatible");
      verdict != nullptr && verdict->is_true()) {
    return reasons;
  }
  BECK_ASSIGN(const JsonValue* messages, nested_member(*answer, "messages", JsonKind::array));
  for (const JsonValue& message : *messages) {
    reasons.emplace_back(message.text);
  }
  return reasons.empty() ? std::vector<std::string>{"the registry gives no reason"} : reasons;
}

Status RegistryClient::remove(std::string_view subject, std::string_view version,
                              bool is_permanent) {
  BECK_TRY(call("DELETE", fmt::format("{}{}{}?permanent={}", subject_path(subject),
                                      version.empty() ? "" : "/versions/", percent_encode(version),
                                      is_permanent)));
  return {};
}

Result<std::string> RegistryClient::compatibility_level(std::string_view subject) {
  BECK_ASSIGN(const JsonValue* config, call("GET", config_path(subject) + "?defaultToGlobal=true"));
  std::string level;
  BECK_TRY(read_member(*config, "compatibilityLevel", level));
  return level.empty() && !subject.empty() ? compatibility_level("") : level;
}

Status RegistryClient::set_compatibility_level(std::string_view subject, std::string_view level) {
  BECK_ASSIGN(const CompatibilityLevel* named, compatibility_level_named(level));
  return set_config(subject, {.level = named});
}

Result<std::optional<SubjectConfig>> RegistryClient::own_config(std::string_view subject) {
  const auto answer = call("GET", config_path(subject));
  // Older registries say that the subject is missing.
  if (!answer &&
      (answer.error().is(code::no_subject_config) || answer.error().is(code::subject_not_found))) {
    return std::nullopt;
  }
  BECK_TRY(answer);
  BECK_ASSIGN(SubjectConfig config, SubjectConfig::read(**answer, "compatibilityLevel"));
  return std::optional(std::move(config));
}

Status RegistryClient::set_config(std::string_view subject, const SubjectConfig& config) {
  std::string body;
  JsonWriter json(body);
  config.write_members(json.begin_object(), "compatibility");
  json.end_object();
  BECK_TRY(call("PUT", config_path(subject), std::move(body)));
  return {};
}

Status RegistryClient::remove_config(std::string_view subject) {
  BECK_TRY(call("DELETE", config_path(subject)));
  return {};
}

} // namespace beck::registry
