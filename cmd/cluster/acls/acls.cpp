#include "client/admin/acls.h"

#include "cmd/cli/client_flags.h"
#include "cmd/cli/controller_connection.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/destruction.h"
#include "cmd/cluster/acls/removal.h"
#include "cmd/cluster/acls/spelling.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace acls {
namespace {

using client::Acls;
using security::Acl;
using security::AclFilter;

constexpr Flag actions[] = {
    {.name = "list",
     .help =
         "Print the ACLs of the given resources, or of all resources. This is the default action.",
     .is_action = true},
    {.name = "add",
     .help = "Add ACLs that allow or deny operations on resources.",
     .is_action = true},
    {.name = "remove",
     .help = "Remove ACLs, after asking for confirmation. If no principal is given, the ACLs of "
             "every principal are removed.",
     .is_action = true},
};

constexpr Flag resource_choice_flags[] = {
    {.name = "topic",
     .value = "TOPIC",
     .help = "The topic that the ACLs are for, or '*' for all topics. A topic can also be given as "
             "an argument.",
     .repeats = true},
    {.name = "group",
     .letter = 'g',
     .value = "GROUP",
     .help = "The group that the ACLs are for, or '*' for all groups.",
     .repeats = true},
    {.name = "cluster", .help = "The ACLs are for the cluster itself."},
    {.name = "transactional-id",
     .value = "ID",
     .help = "The transactional id that the ACLs are for, or '*' for all transactional ids.",
     .repeats = true},
    {.name = "delegation-token",
     .value = "TOKEN",
     .help = "The id of the delegation token that the ACLs are for, or '*' for all tokens.",
     .repeats = true},
    {.name = "user-principal",
     .value = "TYPE:NAME",
     .help = "The user that the ACLs are for, as a resource: one whose delegation tokens others "
             "may create or describe.",
     .repeats = true},
    {.name = "resource-pattern-type",
     .value = "TYPE",
     .help = "How resource names are matched: literal (the default) or prefixed. With list or "
             "remove, also any, for both kinds, and match, for every ACL that applies to the name.",
     .choices = "literal,prefixed,any,match"},
};

constexpr Flag principal_flags[] = {
    {.name = "allow-principal",
     .value = "TYPE:NAME",
     .help = "The principal to allow, such as User:alice, or 'User:*' for everybody.",
     .repeats = true},
    {.name = "allow-host",
     .value = "ADDRESS",
     .help = "The IP address from which the principals of --allow-principal are allowed. The "
             "default is any address.",
     .repeats = true},
    {.name = "deny-principal",
     .value = "TYPE:NAME",
     .help = "The principal to deny, whatever other ACLs allow.",
     .repeats = true},
    {.name = "deny-host",
     .value = "ADDRESS",
     .help = "The IP address from which the principals of --deny-principal are denied. The default "
             "is any address.",
     .repeats = true},
    {.name = "principal",
     .value = "TYPE:NAME",
     .help = "With list, show only the ACLs that name this principal.",
     .repeats = true,
     .takes_if = [](std::string_view word) { return !word.starts_with('-'); }},
};

constexpr Flag operation_flags[] = {
    {.name = "operation",
     .value = "OPERATION",
     .help = "The operation to allow or deny: Read, Write, Create, Delete, Alter, Describe, "
             "ClusterAction, DescribeConfigs, AlterConfigs, IdempotentWrite, CreateTokens, "
             "DescribeTokens, TwoPhaseCommit or All. The default is All.",
     .repeats = true,
     .choices = security::operation_choices},
    {.name = "producer",
     .help = "Use the operations that a producer needs: Write, Describe and Create on the topics, "
             "and Write and Describe on the transactional ids."},
    {.name = "idempotent", .help = "With --producer, also use IdempotentWrite on the cluster."},
    {.name = "consumer",
     .help = "Use the operations that a consumer needs: Read and Describe on the topics, and Read "
             "on the groups."},
};

constexpr Flag removal_flags[] = {
    {.name = "all-operations",
     .help = "When remove is given no principal, remove all ACLs of the resources, whatever "
             "operations and hosts are given. This is the default of kafka-acls.sh."},
    {.name = "ask-each",
     .help = "Ask for confirmation for each resource in turn, unless --force is given. This is the "
             "default of kafka-acls.sh."},
    {.name = "force",
     .help = "Remove ACLs without asking for confirmation. Without a terminal, remove needs "
             "--force or --yes."},
    yes_flag,
    dry_run_flag,
};

constexpr Flag endpoint_choice_flags[] = {
    bootstrap_controller_flag,
    data_dir_flag,
};

/// `change` is left out if it is empty.
void print_json(const Acls& acls, std::string_view change, Output& output) {
  for (const Acl& acl : acls) {
    output.json_line([&](JsonWriter& json) {
      write_fields(json, acl);
      if (!change.empty()) {
        json.key("change").string(change);
      }
    });
  }
}

void print_current(const Acls& acls, const Arguments& arguments, Output& output) {
  if (arguments.has("json")) {
    print_json(acls, "", output);
    return;
  }
  Rules by_resource;
  for (const Acl& acl : acls) {
    by_resource[Resource::of(acl)].insert(acl);
  }
  for (const auto& [resource, its_own] : by_resource) {
    output.line("Current ACLs for resource `{}`:\n{}", text_of(resource), lines_of(its_own));
  }
}

Status list(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto resources, read_resources(arguments));
  BECK_ASSIGN(const auto principals, read_principals(arguments, "principal"));
  BECK_ASSIGN(const auto admin, connect_to_any_node(arguments));
  std::vector<AclFilter> filters(std::max<size_t>(resources.size(), 1));
  std::ranges::transform(resources, filters.begin(), &Resource::filter);
  Acls found;
  for (const AclFilter& filter : filters) {
    BECK_ASSIGN(Acls matching, client::describe_acls(*admin, filter));
    found.merge(matching);
  }
  if (principals.empty()) {
    print_current(found, arguments, output);
  }
  for (const std::string& principal : principals) {
    if (!arguments.has("json")) {
      output.line("ACLs for principal `{}`", principal);
    }
    Acls its_own = found;
    std::erase_if(its_own, [&](const Acl& acl) { return acl.principal != principal; });
    print_current(its_own, arguments, output);
  }
  return {};
}

void print_addition(const Resource& resource, const Acls& present, const Acls& added,
                    Output& output) {
  for (const Acl& acl : present) {
    output.line("Acl (pattern={}, entry={}) already exists.", text_of(resource), entry_of(acl));
  }
  if (!added.empty()) {
    output.line("Adding ACLs for resource `{}`: \n {}", text_of(resource), lines_of(added));
  }
}

Status add(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const Rules rules, read_rules(arguments));
  BECK_ASSIGN(const auto admin, connect_to_any_node(arguments));
  std::map<Resource, std::pair<Acls, Acls>> present_and_added;
  Acls missing;
  for (const auto& [resource, wanted] : rules) {
    BECK_ASSIGN(const Acls current, client::describe_acls(*admin, resource.filter()));
    auto& [present, added] = present_and_added[resource];
    for (const Acl& acl : wanted) {
      BECK_TRY(acl.check());
      (current.contains(acl) ? present : added).insert(acl);
    }
    missing.insert(added.begin(), added.end());
  }
  // In one request, since the first ACL on the cluster may take away the right to add the rest.
  BECK_TRY(missing.empty() ? Status() : client::create_acls(*admin, missing));
  for (const auto& [resource, outcome] : present_and_added) {
    if (arguments.has("json")) {
      print_json(outcome.first, "none", output);
      print_json(outcome.second, "added", output);
    } else {
      print_addition(resource, outcome.first, outcome.second, output);
    }
  }
  return {};
}

Status remove(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const Acls removed, confirm_and_remove(arguments, output));
  if (arguments.has("json")) {
    print_json(removed, "removed", output);
  }
  return {};
}

Status check_flags(const Arguments& arguments) {
  for (const char* flag :
       {"producer", "consumer", "allow-principal", "allow-host", "deny-principal", "deny-host"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"add", "remove"}));
  }
  BECK_TRY(arguments.needs_one_of("dry-run", {"remove"}));
  BECK_TRY(arguments.excludes("principal", {"add", "remove"}));
  BECK_TRY(arguments.needs_one_of("add", {"allow-principal", "deny-principal"}));
  if (arguments.has("topic") && !arguments.operands().empty()) {
    return usage_error("unexpected argument '{}' beside --topic", arguments.operands().front());
  }
  for (const char* role : {"producer", "consumer"}) {
    BECK_TRY(arguments.excludes(role, {"operation", "deny-principal", "deny-host"}));
    BECK_TRY(arguments.operands().empty() ? arguments.needs_one_of(role, {"topic"}) : Status());
  }
  BECK_TRY(arguments.needs_one_of("idempotent", {"producer"}));
  BECK_TRY(arguments.needs_one_of("consumer", {"group"}));
  return arguments.has("producer")
             ? Status()
             : arguments.excludes("consumer", {"cluster", "transactional-id"});
}

Status run(const Arguments& arguments, Output& output) {
  BECK_TRY(check_flags(arguments));
  if (arguments.has("add")) {
    return add(arguments, output);
  }
  return arguments.has("remove") ? remove(arguments, output) : list(arguments, output);
}

} // namespace
} // namespace acls

Subcommand acls_subcommand() {
  using namespace acls;
  return {
      .name = "acls",
      .script = "kafka-acls",
      .summary = "List, add and remove ACLs, the rules of who may do what.",
      .usage = {"list [TOPIC] [--principal TYPE:NAME]",
                "add TOPIC --allow-principal TYPE:NAME [--operation OPERATION]...",
                "add TOPIC --allow-principal TYPE:NAME --consumer --group GROUP",
                "remove TOPIC [--allow-principal TYPE:NAME] [--dry-run] [--yes]"},
      .examples = {{"Let a user write to a topic.",
                    "beck acls add orders --allow-principal User:shop --producer"},
                   {"Let a user read a topic in a consumer group.",
                    "beck acls add orders --allow-principal User:billing --consumer -g billing"},
                   {"List every ACL that applies to a topic.",
                    "beck acls list orders --resource-pattern-type match"},
                   {"Take a user's permission to write away again.",
                    "beck acls remove orders --allow-principal User:shop --producer --yes"}},
      .flag_groups = {actions_group(actions),
                      {"Which resources", resource_choice_flags},
                      {"Which principals", principal_flags},
                      {"Which operations", operation_flags},
                      {"Removing", removal_flags},
                      json_output_group(),
                      connection_group(),
                      connection_group(endpoint_choice_flags)},
      .max_operands = 1,
      .run = [](const Arguments& arguments, Output& output) {
        return run_online_or_offline(acls::run, arguments, output,
                                     {{"add", "remove", "bootstrap-controller"}});
      }};
}

} // namespace beck::cmd
