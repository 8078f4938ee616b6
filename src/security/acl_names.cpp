#include "security/acl_names.h"

#include "base/text.h"

#include <span>

namespace beck::security {
namespace {

// By their numbers.
// clang-format off
constexpr std::string_view resource_type_names[] = {
    "UNKNOWN", "ANY", "TOPIC", "GROUP", "CLUSTER", "TRANSACTIONAL_ID", "DELEGATION_TOKEN", "USER"};
constexpr std::string_view pattern_type_names[] = {"UNKNOWN", "ANY", "MATCH", "LITERAL", "PREFIXED"};
constexpr std::string_view permission_names[] = {"UNKNOWN", "ANY", "DENY", "ALLOW"};
constexpr std::string_view operation_names[] = {
    "UNKNOWN", "ANY", "ALL", "READ", "WRITE", "CREATE", "DELETE", "ALTER", "DESCRIBE",
    "CLUSTER_ACTION", "DESCRIBE_CONFIGS", "ALTER_CONFIGS", "IDEMPOTENT_WRITE", "CREATE_TOKENS",
    "DESCRIBE_TOKENS", "TWO_PHASE_COMMIT"};
// clang-format on

/// A newer broker may have numbers that these lists lack.
template <class Kind> std::string_view name_in(std::span<const std::string_view> names, Kind kind) {
  const auto number = static_cast<uint8_t>(kind);
  return names[number < names.size() ? number : 0];
}

} // namespace

std::string_view choice_of(Operation operation) {
  return split(operation_choices, ',')
      .at(static_cast<size_t>(operation) - static_cast<size_t>(Operation::all));
}

std::optional<Operation> operation_named(std::string_view name) {
  const std::string wanted = to_upper(name);
  for (auto number = static_cast<size_t>(Operation::all); number < std::size(operation_names);
       ++number) {
    const auto operation = static_cast<Operation>(number);
    if (wanted == operation_names[number] || wanted == to_upper(choice_of(operation))) {
      return operation;
    }
  }
  return std::nullopt;
}

std::optional<PatternType> pattern_type_named(std::string_view name) {
  using enum PatternType;
  for (const PatternType type : {any, match, literal, prefixed}) {
    if (to_upper(name) == name_in(pattern_type_names, type)) {
      return type;
    }
  }
  return std::nullopt;
}

std::string_view script_name_of(ResourceType type) {
  return name_in(resource_type_names, type);
}

std::string_view script_name_of(PatternType type) {
  return name_in(pattern_type_names, type);
}

std::string_view script_name_of(Operation operation) {
  return name_in(operation_names, operation);
}

std::string_view script_name_of(Permission permission) {
  return name_in(permission_names, permission);
}

void write_fields(JsonWriter& json, const Acl& acl) {
  json.key("resource_type").string(script_name_of(acl.resource_type));
  json.key("resource_name").string(acl.resource_name);
  json.key("pattern_type").string(script_name_of(acl.pattern_type));
  json.key("principal").string(acl.principal).key("host").string(acl.host);
  json.key("operation").string(script_name_of(acl.operation));
  json.key("permission").string(script_name_of(acl.permission));
}

} // namespace beck::security
