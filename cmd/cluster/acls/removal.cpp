#include "cmd/cluster/acls/removal.h"

#include "cmd/cli/controller_connection.h"
#include "cmd/cli/destruction.h"
#include "cmd/cluster/acls/spelling.h"

#include <cstdio>
#include <unistd.h>

namespace beck::cmd::acls {
namespace {

using client::Acls;
using security::Acl;
using security::AclFilter;

/// The question of kafka-acls.sh.
bool is_confirmed(const Resource& resource, const Acls& acls) {
  const std::string subject =
      acls.empty() ? "delete all ACLs for" : fmt::format("remove ACLs: \n {} from", lines_of(acls));
  fmt::print(stderr, "Are you sure you want to {} resource filter `{}`? (y/n)\n", subject,
             text_of(resource));
  std::string answer;
  for (int next = std::getchar(); next != EOF && next != '\n'; next = std::getchar()) {
    answer += static_cast<char>(next);
  }
  return to_lower(trim(answer)) == "y";
}

AclFilter filter_for(const Acl& acl) {
  return {acl.resource_type, acl.resource_name, acl.pattern_type, acl.principal,
          acl.host,          acl.operation,     acl.permission};
}

Losses losses_of(const Acls& acls) {
  Losses losses;
  for (const Acl& acl : acls) {
    losses.push_back({fmt::format("the ACL {} of {}", entry_of(acl), text_of(Resource::of(acl))),
                      {"remove", "removed"}});
  }
  return losses;
}

Result<std::vector<AclFilter>> choose_filters(const Rules& rules, const Arguments& arguments,
                                              bool asks_each) {
  std::vector<AclFilter> filters;
  for (const auto& [resource, acls] : rules) {
    if (asks_each && !is_confirmed(resource, acls)) {
      continue;
    }
    if (acls.empty()) {
      BECK_ASSIGN(const auto wide, read_filters_for_any_principal(arguments, resource));
      filters.insert(filters.end(), wide.begin(), wide.end());
    }
    std::ranges::transform(acls, std::back_inserter(filters), filter_for);
  }
  return filters;
}

} // namespace

Result<Acls> confirm_and_remove(const Arguments& given, Output& output) {
  BECK_ASSIGN(const Rules rules, read_rules(given));
  const bool may_ask = !given.has_any({"force", "dry-run"});
  const bool asks_each = may_ask && given.has("ask-each");
  if ((asks_each || (may_ask && !given.has("yes"))) && !can_ask(STDIN_FILENO)) {
    return usage_error("there is no terminal on which to confirm the removal; add --force{}",
                       asks_each ? "" : " or --yes");
  }
  Arguments arguments = given;
  if (asks_each || given.has("force")) {
    arguments.imply("yes");
  }
  BECK_ASSIGN(const auto admin, connect_to_any_node(arguments));
  BECK_ASSIGN(const auto destruction, Destruction::begin(*admin, arguments, output));
  BECK_ASSIGN(std::vector<AclFilter> filters, choose_filters(rules, arguments, asks_each));
  if (filters.empty()) {
    output.notice("nothing was removed");
    return Acls();
  }
  if (destruction.has_preview()) {
    Acls matching;
    for (const AclFilter& filter : filters) {
      BECK_ASSIGN(Acls found, client::describe_acls(*admin, filter));
      matching.merge(found);
    }
    BECK_ASSIGN(const bool goes_ahead, destruction.confirm(losses_of(matching)));
    if (!goes_ahead) {
      return Acls();
    }
    // Only what was shown goes, whatever has been added while the question stood.
    filters.clear();
    std::ranges::transform(matching, std::back_inserter(filters), filter_for);
  }
  BECK_ASSIGN(Acls removed, filters.empty() ? Acls() : client::delete_acls(*admin, filters));
  if (removed.empty()) {
    output.notice("no ACL matched, so nothing was removed");
  }
  destruction.report(losses_of(removed));
  return removed;
}

} // namespace beck::cmd::acls
