#include "client/admin/offset_reset.h"
#include "cmd/cli/destruction.h"
#include "cmd/cli/output.h"
#include "cmd/cli/table.h"
#include "cmd/cli/time_flag.h"
#include "cmd/groups/cells.h"
#include "cmd/groups/group_deletion.h"
#include "cmd/groups/losses.h"
#include "cmd/groups/offset_reset.h"
#include "cmd/groups/selection.h"
#include "cmd/groups/share_groups/actions.h"

namespace beck::cmd::groups::share_groups {
namespace {

using client::ResetTarget;

Result<ResetTarget> read_target(const Arguments& arguments) {
  const Arguments::Names targets = {"to-earliest", "to-latest", "to-datetime"};
  BECK_TRY(arguments.needs_one_of("reset-offsets", targets));
  BECK_TRY(arguments.at_most_one_of(targets));
  const auto text = arguments.value("to-datetime");
  if (!text) {
    return ResetTarget{arguments.has("to-latest") ? ResetTarget::Kind::latest
                                                  : ResetTarget::Kind::earliest};
  }
  if (const auto time = parse_time_flag("to-datetime", *text, wall_clock_ms())) {
    return ResetTarget{ResetTarget::Kind::time, *time};
  }
  return usage_error("--to-datetime takes a time like 2025-10-18T17:10:00.000, not '{}'", *text);
}

Status check_empty(client::Admin& admin, const std::string& id) {
  BECK_ASSIGN(const auto group, client::describe_share_group(admin, id));
  if (!group.members.empty()) {
    return failure(ErrorCode::non_empty_group,
                   "share group '{}' is not empty; stop its consumers first", id);
  }
  return {};
}

Result<client::Offsets> start_offsets(client::Admin& admin, const std::string& group) {
  const auto fetched = client::fetch_share_offsets(admin, group);
  client::Offsets starts;
  if (fetched.code() == ErrorCode::group_id_not_found) {
    return starts;
  }
  BECK_TRY(fetched);
  for (const auto& [name, offset] : *fetched) {
    starts[name] = offset.start;
  }
  return starts;
}

Result<GroupDeletion> inspect_group(client::Admin& admin, const std::string& id) {
  // The request would delete a consumer group of that name just as well.
  BECK_TRY(check_empty(admin, id));
  BECK_ASSIGN(const client::Offsets starts, start_offsets(admin, id));
  return GroupDeletion{std::ssize(starts)};
}

} // namespace

Status delete_groups(const Arguments& arguments, Output& output) {
  return delete_each("share", inspect_group, arguments, output);
}

Status delete_offsets(const Arguments& arguments, Output& output) {
  BECK_TRY(arguments.needs_one_of("delete-offsets", {"topic"}));
  const std::string group = *named_groups(arguments).begin();
  const std::vector<std::string> named = arguments.values("topic");
  const std::set<std::string> topics(named.begin(), named.end());
  BECK_ASSIGN(const auto admin, connect(arguments));
  BECK_ASSIGN(const auto destruction, Destruction::begin(*admin, arguments, output));
  if (destruction.has_preview()) {
    BECK_TRY(check_empty(*admin, group));
  }
  BECK_ASSIGN(client::Offsets lost, start_offsets(*admin, group));
  std::erase_if(lost, [&](const auto& each) { return !topics.contains(each.first.topic); });
  BECK_ASSIGN(const bool goes_ahead, destruction.confirm(losses_of_offsets(group, lost)));
  if (!goes_ahead) {
    return {};
  }
  BECK_ASSIGN(const auto outcomes, client::delete_share_offsets(*admin, group, topics));
  std::erase_if(lost, [&](const auto& each) { return !outcomes.at(each.first.topic); });
  destruction.report(losses_of_offsets(group, lost));
  Table table({{"TOPIC", name_width, true}, {"STATUS"}});
  bool has_succeeded = true;
  for (const auto& entry : outcomes) {
    const Status& outcome = entry.second;
    has_succeeded = has_succeeded && outcome;
    table.add_row({entry.first, outcome ? "Successful" : "Error: " + outcome.error().message});
    if (arguments.has("json")) {
      output.json_line([&](JsonWriter& json) {
        json.key("group").string(group).key("topic").string(entry.first).key("error");
        outcome ? json.null() : json.string(error_name(outcome.code()));
      });
    }
  }
  if (!arguments.has("json")) {
    output.write("\n");
    table.print(output);
  }
  return has_succeeded ? Status()
                       : failure("some offsets of share group '{}' were not deleted", group);
}

Status reset_offsets(const Arguments& arguments, Output& output) {
  BECK_TRY(arguments.needs_one_of("reset-offsets", {"dry-run", "execute"}));
  BECK_TRY(arguments.at_most_one_of({"dry-run", "execute"}));
  BECK_TRY(arguments.needs_one_of("reset-offsets", {"topic", "all-topics"}));
  BECK_ASSIGN(const ResetTarget target, read_target(arguments));
  BECK_ASSIGN(auto scope, TopicScope::read(arguments));
  const std::string group = *named_groups(arguments).begin();

  BECK_ASSIGN(const auto admin, connect(arguments));
  // A group that does not exist is made by a reset that names its topics.
  if (const Status empty = check_empty(*admin, group);
      empty.code() != ErrorCode::group_id_not_found || !arguments.has("topic")) {
    BECK_TRY(empty);
  }
  BECK_TRY(scope.expand_all(*admin));
  BECK_ASSIGN(const client::Offsets before, start_offsets(*admin, group));
  if (!arguments.has("topic")) {
    for (const auto& [name, offset] : before) {
      scope.partitions.insert(name);
    }
  }
  BECK_ASSIGN(const auto plan, client::plan_reset(*admin, group, scope.partitions, target));
  std::ranges::for_each(plan.remarks, [&](const auto& remark) { output.notice(remark); });
  BECK_ASSIGN(const auto destruction, Destruction::begin(*admin, arguments, output));
  const Losses losses = losses_of_reset(group, before, plan.offsets);
  BECK_ASSIGN(const bool goes_ahead, destruction.confirm(losses));
  if (goes_ahead && !plan.offsets.empty()) {
    BECK_TRY(client::alter_share_offsets(*admin, group, plan.offsets));
    destruction.report(losses);
  }
  print_new_offsets({{group, plan.offsets}}, "share", arguments.has("json"), output);
  return {};
}

} // namespace beck::cmd::groups::share_groups
