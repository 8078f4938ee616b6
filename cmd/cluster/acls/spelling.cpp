#include "cmd/cluster/acls/spelling.h"

#include <span>

namespace beck::cmd::acls {
namespace {

using security::Operation;
using security::PatternType;

// By their numbers.
// clang-format off
constexpr std::string_view resource_types[] = {
    "UNKNOWN", "ANY", "TOPIC", "GROUP", "CLUSTER", "TRANSACTIONAL_ID", "DELEGATION_TOKEN", "USER"};
constexpr std::string_view pattern_types[] = {"UNKNOWN", "ANY", "MATCH", "LITERAL", "PREFIXED"};
constexpr std::string_view permissions[] = {"UNKNOWN", "ANY", "DENY", "ALLOW"};
constexpr std::string_view operations[] = {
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
  for (auto number = static_cast<size_t>(Operation::all); number < std::size(operations);
       ++number) {
    const auto operation = static_cast<Operation>(number);
    if (wanted == operations[number] || wanted == to_upper(choice_of(operation))) {
      return operation;
    }
  }
  return std::nullopt;
}

std::optional<PatternType> pattern_type_named(std::string_view name) {
  using enum PatternType;
  for (const PatternType type : {any, match, literal, prefixed}) {
    if (to_upper(name) == name_in(pattern_types, type)) {
      return type;
    }
  }
  return std::nullopt;
}

std::string_view script_name_of(security::ResourceType type) {
  return name_in(resource_types, type);
}

std::string text_of(const Resource& resource) {
  return fmt::format("ResourcePattern(resourceType={}, name={}, patternType={})",
                     script_name_of(resource.type), resource.name,
                     name_in(pattern_types, resource.pattern));
}

std::string entry_of(const security::Acl& acl) {
  return fmt::format("(principal={}, host={}, operation={}, permissionType={})", acl.principal,
                     acl.host, name_in(operations, acl.operation),
                     name_in(permissions, acl.permission));
}

std::string lines_of(const std::set<security::Acl>& acls) {
  std::string lines;
  for (const security::Acl& acl : acls) {
    lines += fmt::format("\t{}\n", entry_of(acl));
  }
  return lines;
}

void write_fields(JsonWriter& json, const security::Acl& acl) {
  json.key("resource_type").string(script_name_of(acl.resource_type));
  json.key("resource_name").string(acl.resource_name);
  json.key("pattern_type").string(name_in(pattern_types, acl.pattern_type));
  json.key("principal").string(acl.principal).key("host").string(acl.host);
  json.key("operation").string(name_in(operations, acl.operation));
  json.key("permission").string(name_in(permissions, acl.permission));
}

} // namespace beck::cmd::acls
