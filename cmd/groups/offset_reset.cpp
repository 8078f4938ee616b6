#include "cmd/groups/offset_reset.h"

#include "base/file_system.h"
#include "base/text_encoding.h"
#include "base/time_text.h"
#include "client/admin/group_offsets.h"
#include "client/admin/offset_reset.h"
#include "client/admin/offsets_csv.h"
#include "cmd/cli/destruction.h"
#include "cmd/cli/failures.h"
#include "cmd/cli/output.h"
#include "cmd/cli/table.h"
#include "cmd/cli/time_flag.h"
#include "cmd/groups/cells.h"
#include "cmd/groups/group_flags.h"
#include "cmd/groups/losses.h"

namespace beck::cmd::groups {
namespace {

using client::OffsetsByGroup;
using client::ResetTarget;
using Kind = ResetTarget::Kind;

constexpr Flag reset_target_flags[] = {
    to_earliest_flag,
    to_latest_flag,
    to_datetime_flag,
    {.name = "by-duration",
     .value = "AGE",
     .help = "Reset to the first record that is at most AGE old, such as 15m or PT15M."},
    {.name = "to-offset", .value = "N", .help = "Reset to offset N in each partition."},
    {.name = "shift-by",
     .value = "N",
     .help = "Move each committed offset forward by N, or back if N is negative."},
    {.name = "to-current",
     .help = "Keep the committed offsets, and reset partitions that have none to their end."},
    {.name = "from-file",
     .value = "FILE",
     .help = "Reset to the offsets in a CSV file, as --export prints it."},
};

constexpr std::pair<std::string_view, Kind> target_flags[] = {
    {"to-earliest", Kind::earliest}, {"to-latest", Kind::latest}, {"to-current", Kind::current},
    {"to-offset", Kind::offset},     {"shift-by", Kind::shift},   {"to-datetime", Kind::time},
    {"by-duration", Kind::time},     {"from-file", Kind::listed},
};

Result<int64_t> read_amount(const Arguments& arguments, std::string_view flag) {
  const std::string text = arguments.values(flag).front();
  if (flag == "to-offset" || flag == "shift-by") {
    BECK_ASSIGN(const auto number, arguments.number<int64_t>(flag));
    return number.value_or(0);
  }
  if (flag == "to-datetime") {
    if (const auto time = parse_time_flag(flag, text, wall_clock_ms())) {
      return *time;
    }
    return usage_error("--to-datetime takes a time like 2025-10-18T17:10:00.000, not '{}'", text);
  }
  if (flag == "by-duration") {
    int64_t time = 0;
    const auto age = parse_duration(text);
    if (!age || __builtin_sub_overflow(wall_clock_ms(), *age, &time)) {
      return usage_error("--by-duration takes a duration like PT15M or 15m, not '{}'", text);
    }
    return std::max<int64_t>(time, 0);
  }
  return 0;
}

Result<ResetTarget> read_target(const Arguments& arguments) {
  const std::pair<std::string_view, Kind>* chosen = nullptr;
  for (const auto& candidate : target_flags) {
    if (chosen != nullptr) {
      BECK_TRY(arguments.excludes(chosen->first, {candidate.first}));
    } else if (arguments.has(candidate.first)) {
      chosen = &candidate;
    }
  }
  if (chosen == nullptr) {
    return usage_error("--reset-offsets needs a target, such as --to-earliest or --shift-by N");
  }
  BECK_ASSIGN(const int64_t amount, read_amount(arguments, chosen->first));
  return ResetTarget{chosen->second, amount};
}

Result<OffsetsByGroup> read_file(const Arguments& arguments) {
  const auto path = arguments.value("from-file");
  if (!path) {
    return OffsetsByGroup();
  }
  const std::set<std::string> groups = named_groups(arguments);
  BECK_ASSIGN(const Bytes contents, local_file_system().read_file(*path));
  auto offsets = client::parse_offsets_csv(
      contents, groups.size() == 1 ? std::optional(*groups.begin()) : std::nullopt);
  return offsets ? std::move(offsets) : offsets.error().within(*path);
}

struct GroupReset {
  client::Offsets offsets;
  Losses losses;
  InternalTopics topics;
};

Result<GroupReset> plan_group(client::Admin& admin, const Reset& reset, const std::string& group,
                              const client::Partitions& named, const ResetTarget& target,
                              Output& output) {
  BECK_ASSIGN(const client::Partitions partitions, reset.choose(admin, group, named));
  if (target.kind == Kind::listed && target.listed.empty()) {
    return failure("the file has no offsets for group '{}'", group);
  }
  BECK_ASSIGN(const client::ResetPlan plan, client::plan_reset(admin, group, partitions, target));
  std::ranges::for_each(plan.remarks, [&](const auto& remark) { output.notice(remark); });
  BECK_ASSIGN(const auto committed, client::fetch_group_offsets(admin, group));
  GroupReset planned{plan.offsets, losses_of_reset(group, offsets_in(committed), plan.offsets)};
  if (reset.topics_to_delete) {
    BECK_ASSIGN(const auto names, reset.topics_to_delete(admin, group));
    BECK_ASSIGN(planned.topics, InternalTopics::find(admin, names));
  }
  return planned;
}

/// Returns the new offsets of the groups that did not fail, which only --execute commits.
Result<OffsetsByGroup> carry_out(client::Admin& admin,
                                 const std::map<std::string, GroupReset>& plans,
                                 const Arguments& arguments, Failures& failures, Output& output) {
  OffsetsByGroup results;
  Losses losses;
  for (const auto& [group, plan] : plans) {
    results[group] = plan.offsets;
    losses.insert(losses.end(), plan.losses.begin(), plan.losses.end());
    plan.topics.add_to(losses);
  }
  if (plans.empty() || !arguments.has_any({"dry-run", "execute"})) {
    return results;
  }
  BECK_ASSIGN(const auto destruction, Destruction::begin(admin, arguments, output));
  BECK_ASSIGN(const bool goes_ahead, destruction.confirm(losses));
  if (!goes_ahead) {
    return results;
  }
  for (const auto& [group, plan] : plans) {
    if (plan.offsets.empty() ||
        failures.check(client::commit_group_offsets(admin, group, plan.offsets))) {
      destruction.report(plan.losses);
      failures.check(plan.topics.delete_all(admin, destruction));
    } else {
      results.erase(group);
    }
  }
  return results;
}

void print_table(const OffsetsByGroup& results, std::string_view kind, Output& output) {
  size_t group_width = name_width;
  for (const auto& [group, offsets] : results) {
    group_width = std::max(group_width, utf16_size(group));
  }
  Table table = kind == "streams"
                    ? Table({{"GROUP", 30}, {"TOPIC", 30}, {"PARTITION", 10}, {"NEW-OFFSET", 15}})
                    : Table({{"GROUP", group_width},
                             {"TOPIC", name_width, true},
                             {"PARTITION", 10},
                             {"NEW-OFFSET"}});
  for (const auto& [group, offsets] : results) {
    for (const auto& [name, offset] : offsets) {
      table.add_row(
          {group, name.topic, std::to_string(name.partition), std::to_string(offset.value)});
    }
  }
  output.write("\n");
  if (!results.empty()) {
    table.print(output);
  }
}

void print_json(const std::string& group, const client::Offsets& offsets, Output& output) {
  for (const auto& entry : offsets) {
    output.json_line([&](JsonWriter& json) {
      json.key("group").string(group).key("topic").string(entry.first.topic);
      json.key("partition").number(entry.first.partition).key("offset").number(entry.second.value);
    });
  }
}

} // namespace

FlagGroup reset_target_group() {
  return {"Where reset-offsets moves the offsets", reset_target_flags};
}

Status check_is_inactive(const client::GroupDescription& group) {
  if (group.state != "Empty" && group.state != "Dead") {
    return failure(
        ErrorCode::non_empty_group,
        "cannot reset the offsets of group '{}' while it is {}; stop its consumers first", group.id,
        group.state);
  }
  return {};
}

void print_new_offsets(const OffsetsByGroup& results, std::string_view kind, bool as_json,
                       Output& output) {
  if (!as_json) {
    print_table(results, kind, output);
    return;
  }
  for (const auto& [group, offsets] : results) {
    print_json(group, offsets, output);
  }
}

Status reset_each(const Reset& reset, const Arguments& arguments, Output& output) {
  BECK_TRY(arguments.at_most_one_of({"dry-run", "execute"}));
  BECK_TRY(arguments.at_most_one_of({"export", "json"}));
  BECK_ASSIGN(ResetTarget target, read_target(arguments));
  BECK_ASSIGN(TopicScope scope, TopicScope::read(arguments, reset.topic_flag));
  BECK_ASSIGN(OffsetsByGroup listed, read_file(arguments));

  BECK_ASSIGN(const auto admin, connect(arguments));
  BECK_TRY(scope.expand_all(*admin));
  BECK_ASSIGN(const std::set<std::string> groups, select_groups(*admin, arguments, reset.kind));
  Failures failures(output);
  std::map<std::string, GroupReset> plans;
  for (const std::string& group : groups) {
    if (arguments.has("all-groups") && target.kind == Kind::listed && !listed.contains(group)) {
      continue;
    }
    target.listed = listed[group];
    if (auto plan = plan_group(*admin, reset, group, scope.partitions, target, output);
        failures.check(plan)) {
      plans[group] = *std::move(plan);
    }
  }
  BECK_ASSIGN(const OffsetsByGroup results, carry_out(*admin, plans, arguments, failures, output));
  if (!results.empty() || failures.status()) {
    if (arguments.has("export")) {
      output.line("{}", client::format_offsets_csv(results, named_groups(arguments).size() != 1));
    } else {
      print_new_offsets(results, reset.kind, arguments.has("json"), output);
    }
  }
  if (!results.empty() && !arguments.has_any({"dry-run", "execute"})) {
    output.notice("nothing was changed; add --execute to commit these offsets");
  }
  return failures.status();
}

} // namespace beck::cmd::groups
