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

constexpr Flag flags[] = {
    {.name = "list",
     .help = "Print the ACLs of some resources, or of all. This is the default.",
     .is_action = true},
    {.name = "add", .help = "Allow or deny operations on resources.", .is_action = true},
    {.name = "remove",
     .help = "Remove ACLs, after a question. Without a principal, those of every principal.",
     .is_action = true},
    {.name = "topic", .value = "TOPIC", .help = "A topic, or '*' for all.", .repeats = true},
    {.name = "group",
     .letter = 'g',
     .value = "GROUP",
     .help = "A group, or '*' for all.",
     .repeats = true},
    {.name = "cluster", .help = "The cluster itself."},
    {.name = "transactional-id",
     .value = "ID",
     .help = "A transactional id, or '*' for all.",
     .repeats = true},
    {.name = "delegation-token",
     .value = "TOKEN",
     .help = "The id of a delegation token, or '*' for all.",
     .repeats = true},
    {.name = "user-principal",
     .value = "TYPE:NAME",
     .help = "A user as a resource, whose tokens others may create or describe.",
     .repeats = true},
    {.name = "resource-pattern-type",
     .value = "TYPE",
     .help = "How the names are meant: literal, which is the default, or prefixed. To list or "
             "remove, also any for both, and match for every ACL that applies to the name."},
    {.name = "allow-principal",
     .value = "TYPE:NAME",
     .help = "Whom to allow, such as User:alice, or 'User:*' for everybody.",
     .repeats = true},
    {.name = "allow-host",
     .value = "ADDRESS",
     .help = "The IP address from which they are allowed. The default is any.",
     .repeats = true},
    {.name = "deny-principal",
     .value = "TYPE:NAME",
     .help = "Whom to deny, whatever other ACLs allow.",
     .repeats = true},
    {.name = "deny-host",
     .value = "ADDRESS",
     .help = "The IP address from which they are denied. The default is any.",
     .repeats = true},
    {.name = "operation",
     .value = "OPERATION",
     .help = "Read, Write, Create, Delete, Alter, Describe, ClusterAction, DescribeConfigs, "
             "AlterConfigs, IdempotentWrite, CreateTokens, DescribeTokens, TwoPhaseCommit, or "
             "All, which is the default.",
     .repeats = true},
    {.name = "producer",
     .help = "In place of operations: Write, Describe and Create on the topics, and Write and "
             "Describe on the transactional ids."},
    {.name = "idempotent", .help = "With --producer, also IdempotentWrite on the cluster."},
    {.name = "consumer",
     .help = "In place of operations: Read and Describe on the topics, and Read on the groups."},
    {.name = "principal",
     .value = "TYPE:NAME",
     .help = "List only the ACLs that name this principal.",
     .repeats = true,
     .takes_if = [](std::string_view word) { return !word.starts_with('-'); }},
    {.name = "all-operations",
     .help = "To remove with no principal, disregard operations, roles and hosts, and take all of "
             "the resources' ACLs. The default of kafka-acls.sh."},
    {.name = "ask-each",
     .help =
         "Ask about each resource in turn, unless --force is given. The default of kafka-acls.sh."},
    {.name = "force",
     .help = "Remove without a question. With no terminal, this or --yes is needed."},
    yes_flag,
    dry_run_flag,
    bootstrap_controller_flag,
    data_dir_flag,
    json_flag,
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
  return {.name = "acls",
          .script = "kafka-acls",
          .summary = "List, add and remove the rules of who may do what.",
          .usage = {"list [TOPIC] [--principal TYPE:NAME]",
                    "add TOPIC --allow-principal TYPE:NAME [--operation OPERATION]...",
                    "add TOPIC --allow-principal TYPE:NAME --consumer --group GROUP",
                    "remove TOPIC [--allow-principal TYPE:NAME] [--dry-run] [--yes]"},
          .flags = with_client_flags({std::begin(acls::flags), std::end(acls::flags)}),
          .max_operands = 1,
          .run = [](const Arguments& arguments, Output& output) {
            return run_online_or_offline(acls::run, arguments, output,
                                         {{"add", "remove", "bootstrap-controller"}});
          }};
}

} // namespace beck::cmd
