#include "cmd/groups/group_deletion.h"

#include "base/callback.h"
#include "base/readable.h"
#include "cmd/cli/destruction.h"
#include "cmd/cli/failures.h"
#include "cmd/cli/output.h"
#include "cmd/groups/losses.h"

namespace beck::cmd::groups {
namespace {

struct Plan {
  Loss loss;
  InternalTopics topics;
  /// Also if they have all gone already.
  bool has_topics = false;
};

Result<Plan> plan_deletion(client::Admin& admin, std::string_view kind, const std::string& group,
                           const Result<GroupDeletion>& found) {
  BECK_TRY(found);
  if (found->has_members) {
    return client::broker_error(ErrorCode::non_empty_group,
                                fmt::format("cannot delete group '{}'", group),
                                "stop its consumers first");
  }
  BECK_ASSIGN(InternalTopics topics, InternalTopics::find(admin, found->topics));
  return Plan{
      {fmt::format("{} group '{}' ({})", kind, group, counted(found->offset_count, "offset"))},
      std::move(topics),
      !found->topics.empty()};
}

void print_text(std::string_view kind, const std::vector<std::string>& deleted, bool is_complete,
                Output& output) {
  const std::string names = deleted.empty() ? "" : fmt::format("'{}'", fmt::join(deleted, "', '"));
  if (is_complete) {
    output.line("Deletion of requested {} groups ({}) was successful.", kind, names);
  } else if (!deleted.empty()) {
    output.line("\nThese {} groups were deleted successfully: {}{}", kind, names,
                kind == "streams" ? "." : "");
  }
}

} // namespace

Status
delete_each(std::string_view kind,
            const Callback<Result<GroupDeletion>(client::Admin&, const std::string&)>& inspect,
            const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto admin, connect(arguments));
  BECK_ASSIGN(const std::set<std::string> groups, select_groups(*admin, arguments, kind));
  BECK_ASSIGN(const auto destruction, Destruction::begin(*admin, arguments, output));
  Failures failures(output);
  std::map<std::string, Plan> plans;
  Losses losses;
  for (const std::string& group : groups) {
    if (const auto plan = plan_deletion(*admin, kind, group, inspect(*admin, group));
        failures.check(plan)) {
      plans[group] = *plan;
      losses.push_back(plan->loss);
      plan->topics.add_to(losses);
    }
  }
  BECK_ASSIGN(const bool goes_ahead, destruction.confirm(losses));
  if (!goes_ahead) {
    return failures.status();
  }
  std::vector<std::string> deleted;
  std::vector<std::string> cleared;
  for (const auto& [group, plan] : plans) {
    if (!failures.check(client::delete_group_of_any_width(*admin, group))) {
      continue;
    }
    destruction.report(plan.loss);
    deleted.push_back(group);
    if (failures.check(plan.topics.delete_all(*admin, destruction)) && plan.has_topics) {
      cleared.push_back(group);
    }
  }
  if (arguments.has("json")) {
    for (const std::string& group : deleted) {
      output.json_line([&](JsonWriter& json) {
        json.key("group").string(group).key("change").string("deleted");
      });
    }
    return failures.status();
  }
  print_text(kind, deleted, deleted.size() == groups.size(), output);
  if (!cleared.empty()) {
    output.line(
        "Deletion of associated internal topics of the streams groups ('{}') was successful.",
        fmt::join(cleared, "', '"));
  }
  return failures.status();
}

} // namespace beck::cmd::groups
