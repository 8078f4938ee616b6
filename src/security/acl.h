#pragma once

#include "base/result.h"

#include <compare>

// Access rules. The numbers are those on the wire.

namespace beck::security {

enum class ResourceType : int8_t {
  unknown,
  any,
  topic,
  group,
  cluster,
  transactional_id,
  delegation_token,
  user,
};

/// `match` is for filters: every pattern that applies to a name.
enum class PatternType : int8_t { unknown, any, match, literal, prefixed };

enum class Operation : int8_t {
  unknown,
  any,
  all,
  read,
  write,
  create,
  remove,
  alter,
  describe,
  cluster_action,
  describe_configs,
  alter_configs,
  idempotent_write,
  create_tokens,
  describe_tokens,
  two_phase_commit,
};

enum class Permission : int8_t { unknown, any, deny, allow };

/// The one resource of its type.
constexpr std::string_view cluster_name = "kafka-cluster";
/// As a literal name or a host, and after "User:", it stands for all.
constexpr std::string_view wildcard = "*";

struct Acl {
  ResourceType resource_type{};
  std::string resource_name;
  PatternType pattern_type{};
  /// "User:alice".
  std::string principal;
  std::string host;
  Operation operation{};
  Permission permission{};

  /// From a message with these fields.
  static Acl from(const auto& message) {
    return {ResourceType{message.resource_type},
            message.resource_name,
            PatternType{message.pattern_type},
            message.principal,
            message.host,
            Operation{message.operation},
            Permission{message.permission_type}};
  }
  template <class Message> Message as() const {
    Message message;
    message.resource_type = static_cast<int8_t>(resource_type);
    message.resource_name = resource_name;
    message.pattern_type = static_cast<int8_t>(pattern_type);
    message.principal = principal;
    message.host = host;
    message.operation = static_cast<int8_t>(operation);
    message.permission_type = static_cast<int8_t>(permission);
    return message;
  }

  /// Whether it may be created. Fails with INVALID_REQUEST.
  Status check() const;
  bool applies_to(std::string_view name) const;

  auto operator<=>(const Acl&) const = default;
};

/// What is absent, or `any`, matches everything.
struct AclFilter {
  ResourceType resource_type = ResourceType::any;
  std::optional<std::string> resource_name;
  PatternType pattern_type = PatternType::any;
  std::optional<std::string> principal;
  std::optional<std::string> host;
  Operation operation = Operation::any;
  Permission permission = Permission::any;

  static AclFilter from(const auto& message) {
    return {ResourceType{message.resource_type_filter},
            message.resource_name_filter,
            PatternType{message.pattern_type_filter},
            message.principal_filter,
            message.host_filter,
            Operation{message.operation},
            Permission{message.permission_type}};
  }

  /// Fails with INVALID_REQUEST.
  Status check() const;
  bool matches(const Acl& acl) const;
};

} // namespace beck::security
