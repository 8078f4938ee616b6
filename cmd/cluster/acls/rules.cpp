#include "cmd/cluster/acls/rules.h"

#include "cmd/cli/output.h"
#include "cmd/cluster/acls/spelling.h"
#include "net/socket.h"

#include <algorithm>
#include <fmt/format.h>

namespace beck::cmd::acls {
namespace {

using security::Operation;
using security::PatternType;
using security::Permission;
using security::ResourceType;
using Operations = std::set<Operation>;

constexpr std::pair<std::string_view, ResourceType> resource_flags[] = {
    {"topic", ResourceType::topic},
    {"group", ResourceType::group},
    {"transactional-id", ResourceType::transactional_id},
    {"delegation-token", ResourceType::delegation_token},
    {"user-principal", ResourceType::user},
};

Resource the_cluster() {
  return {ResourceType::cluster, std::string(security::cluster_name), PatternType::literal};
}

/// A broker stores any other too, but never asks for it.
Operations operations_on(ResourceType type) {
  using enum Operation;
  switch (type) {
  case ResourceType::topic:
    return {all, read, write, create, remove, alter, describe, describe_configs, alter_configs};
  case ResourceType::group:
    return {all, read, remove, describe, describe_configs, alter_configs};
  case ResourceType::cluster:
    return {all,           create,          alter, describe, cluster_action, describe_configs,
            alter_configs, idempotent_write};
  case ResourceType::transactional_id:
    return {all, write, describe, two_phase_commit};
  case ResourceType::user:
    return {all, create_tokens, describe_tokens};
  default:
    return {all, describe};
  }
}

Result<Operations> read_operations(const Arguments& arguments) {
  Operations operations;
  for (const std::string& text : arguments.values("operation")) {
    const auto operation = security::operation_named(trim(text));
    if (!operation) {
      return usage_error("--operation takes one of {}, not '{}'",
                         fmt::join(split(security::operation_choices, ','), ", "), text);
    }
    operations.insert(*operation);
  }
  return operations.empty() ? Operations{Operation::all} : operations;
}

/// What --producer and --consumer need of a resource of this type.
Operations operations_of_roles(const Arguments& arguments, ResourceType type) {
  using enum Operation;
  Operations operations;
  if (arguments.has("producer") && type == ResourceType::topic) {
    operations.insert({write, describe, create});
  }
  if (arguments.has("producer") && type == ResourceType::transactional_id) {
    operations.insert({write, describe});
  }
  if (arguments.has("idempotent") && type == ResourceType::cluster) {
    operations.insert(idempotent_write);
  }
  if (arguments.has("consumer") && type == ResourceType::topic) {
    operations.insert({read, describe});
  }
  if (arguments.has("consumer") && type == ResourceType::group) {
    operations.insert(read);
  }
  return operations;
}

/// Whether it is a removal for every principal, which operations and hosts narrow.
bool narrows_without_principal(const Arguments& arguments) {
  return !arguments.has_any({"allow-principal", "deny-principal", "all-operations"});
}

struct Subject {
  std::string principal;
  std::string host;
  Permission permission{};
};

Result<std::vector<Subject>> read_subjects(const Arguments& arguments) {
  std::vector<Subject> subjects;
  for (const Permission permission : {Permission::allow, Permission::deny}) {
    const std::string side = permission == Permission::allow ? "allow" : "deny";
    BECK_ASSIGN(const auto principals, read_principals(arguments, side + "-principal"));
    std::vector<std::string> hosts = arguments.values(side + "-host");
    if (hosts.empty()) {
      hosts.emplace_back(security::wildcard);
    } else if (principals.empty() && !narrows_without_principal(arguments)) {
      print_notice(fmt::format("--{0}-host has no effect without --{0}-principal", side));
    }
    for (const std::string& host : hosts) {
      if (const std::string given(trim(host));
          arguments.has("add") && given != security::wildcard &&
          given != net::host_as_in_java(net::address_bytes(given))) {
        print_notice(fmt::format("the host '{}' matches no client: write one IP address, with all "
                                 "eight parts if it is IPv6",
                                 given));
      }
    }
    for (const std::string& principal : principals) {
      for (const std::string& host : hosts) {
        subjects.push_back({principal, std::string(trim(host)), permission});
      }
    }
  }
  return subjects;
}

Status check_operations(ResourceType type, const Operations& wanted) {
  const Operations possible = operations_on(type);
  for (const Operation operation : wanted) {
    if (!possible.contains(operation)) {
      std::vector<std::string_view> names(possible.size());
      std::ranges::transform(possible, names.begin(), security::choice_of);
      return usage_error("a resource of the type {} has no operation {}; it has {}",
                         script_name_of(type), choice_of(operation), fmt::join(names, ", "));
    }
  }
  return {};
}

} // namespace

Result<std::set<Resource>> read_resources(const Arguments& arguments) {
  const std::string text = arguments.value("resource-pattern-type").value_or("literal");
  const auto pattern = security::pattern_type_named(text);
  if (!pattern) {
    return usage_error("--resource-pattern-type takes literal, prefixed, any or match, not '{}'",
                       text);
  }
  if (arguments.has("add") && pattern != PatternType::literal && pattern != PatternType::prefixed) {
    return usage_error("an ACL is literal or prefixed; '{}' only finds those that exist", text);
  }
  std::set<Resource> resources;
  for (const auto& [flag, type] : resource_flags) {
    for (const std::string& name : arguments.values(flag)) {
      const bool keeps_spaces = type == ResourceType::transactional_id;
      resources.insert({type, keeps_spaces ? name : std::string(trim(name)), *pattern});
    }
  }
  for (const std::string& topic : arguments.operands()) {
    resources.insert({ResourceType::topic, topic, *pattern});
  }
  if (arguments.has("idempotent") ||
      (arguments.has("cluster") && pattern == PatternType::literal)) {
    resources.insert(the_cluster());
  } else if (arguments.has("cluster")) {
    print_notice("--cluster has no effect unless --resource-pattern-type is literal");
  }
  return resources;
}

Result<std::set<std::string>> read_principals(const Arguments& arguments, std::string_view flag) {
  std::set<std::string> principals;
  for (const std::string& text : arguments.values(flag)) {
    if (text.find(':') != std::string::npos) {
      principals.emplace(trim(text));
    } else if (!text.empty() || flag != "principal") {
      return usage_error("--{} takes TYPE:NAME, such as User:alice, not '{}'", flag, text);
    }
  }
  return principals;
}

Result<Rules> read_rules(const Arguments& arguments) {
  BECK_ASSIGN(const auto resources, read_resources(arguments));
  if (resources.empty()) {
    return usage_error("name a resource: --topic, --group, --cluster, --transactional-id, "
                       "--delegation-token or --user-principal");
  }
  BECK_ASSIGN(const Operations named, read_operations(arguments));
  BECK_ASSIGN(const auto subjects, read_subjects(arguments));
  if (subjects.empty() && arguments.has("all-operations") &&
      arguments.has_any({"operation", "producer", "consumer"})) {
    print_notice("without a principal, all of a resource's ACLs are meant, for any operation");
  }
  const bool has_role = arguments.has_any({"producer", "consumer"});
  Rules rules;
  for (const Resource& resource : resources) {
    const Operations operations = has_role ? operations_of_roles(arguments, resource.type) : named;
    if (operations.empty()) {
      print_notice(
          fmt::format("{} is passed over, as the role has no use for it", text_of(resource)));
      continue;
    }
    BECK_TRY(subjects.empty() ? Status() : check_operations(resource.type, operations));
    auto& acls = rules[resource];
    for (const Subject& subject : subjects) {
      for (const Operation operation : operations) {
        acls.insert({resource.type, resource.name, resource.pattern, subject.principal,
                     subject.host, operation, subject.permission});
      }
    }
  }
  return rules;
}

Result<std::vector<security::AclFilter>> read_filters_for_any_principal(const Arguments& arguments,
                                                                        const Resource& resource) {
  if (!narrows_without_principal(arguments)) {
    return std::vector{resource.filter()};
  }
  const bool has_role = arguments.has_any({"producer", "consumer"});
  Operations operations = {Operation::any};
  if (has_role) {
    operations = operations_of_roles(arguments, resource.type);
  } else if (arguments.has("operation")) {
    BECK_ASSIGN(operations, read_operations(arguments));
  }
  std::vector<std::pair<std::optional<std::string>, Permission>> hosts;
  for (const std::string& host : arguments.values("allow-host")) {
    hosts.emplace_back(trim(host), Permission::allow);
  }
  for (const std::string& host : arguments.values("deny-host")) {
    hosts.emplace_back(trim(host), Permission::deny);
  }
  if (hosts.empty()) {
    hosts.emplace_back(std::nullopt, has_role ? Permission::allow : Permission::any);
  }
  std::vector<security::AclFilter> filters;
  for (const Operation operation : operations) {
    for (const auto& [host, permission] : hosts) {
      filters.push_back({.resource_type = resource.type,
                         .resource_name = resource.name,
                         .pattern_type = resource.pattern,
                         .host = host,
                         .operation = operation,
                         .permission = permission});
    }
  }
  return filters;
}

} // namespace beck::cmd::acls
