#include "base/file_system.h"
#include "base/text_encoding.h"
#include "base/time_text.h"
#include "client/admin/offset_reset.h"
#include "client/admin/offsets_csv.h"
#include "cmd/cli/table.h"
#include "cmd/cli/time_flag.h"
#include "cmd/consumer_groups/actions.h"

namespace beck::cmd::consumer_groups {
namespace {

using client::OffsetsByGroup;
using client::ResetTarget;
using Kind = ResetTarget::Kind;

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

/// Fails with NON_EMPTY_GROUP if it has members. A group that does not exist is made by the reset.
Status check_inactive(client::Admin& admin, const std::string& id) {
  const auto group = client::describe_group(admin, id);
  if (!group) {
    return group.code() == ErrorCode::group_id_not_found ? Status() : group.error();
  }
  if (group->state != "Empty" && group->state != "Dead") {
    return failure(
        ErrorCode::non_empty_group,
        "cannot reset the offsets of group '{}' while it is {}; stop its consumers first", id,
        group->state);
  }
  return {};
}

Result<client::ResetPlan> reset_group(client::Admin& admin, const Arguments& arguments,
                                      const std::string& group, client::Partitions partitions,
                                      const ResetTarget& target) {
  BECK_TRY(check_inactive(admin, group));
  if (target.kind == Kind::listed && target.listed.empty()) {
    return failure("the file has no offsets for group '{}'", group);
  }
  if (arguments.has("all-topics")) {
    BECK_ASSIGN(const auto committed, client::fetch_group_offsets(admin, group));
    partitions.clear();
    for (const auto& [name, offset] : committed) {
      partitions.insert(name);
    }
  }
  BECK_ASSIGN(client::ResetPlan plan, client::plan_reset(admin, group, partitions, target));
  if (arguments.has("execute") && !plan.offsets.empty()) {
    BECK_TRY(client::commit_group_offsets(admin, group, plan.offsets));
  }
  return plan;
}

void print_table(const OffsetsByGroup& results, Output& output) {
  size_t group_width = name_width;
  for (const auto& [group, offsets] : results) {
    group_width = std::max(group_width, utf16_size(group));
  }
  Table table(
      {{"GROUP", group_width}, {"TOPIC", name_width, true}, {"PARTITION", 10}, {"NEW-OFFSET"}});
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

void print_new_offsets(const OffsetsByGroup& results, bool as_json, Output& output) {
  if (!as_json) {
    print_table(results, output);
    return;
  }
  for (const auto& [group, offsets] : results) {
    print_json(group, offsets, output);
  }
}

Status reset_offsets(const Arguments& arguments, Output& output) {
  BECK_TRY(arguments.at_most_one_of({"dry-run", "execute"}));
  BECK_TRY(arguments.at_most_one_of({"export", "json"}));
  BECK_TRY(arguments.needs_one_of("reset-offsets", {"topic", "all-topics", "from-file"}));
  BECK_ASSIGN(ResetTarget target, read_target(arguments));
  BECK_ASSIGN(TopicScope scope, TopicScope::read(arguments));
  BECK_ASSIGN(OffsetsByGroup listed, read_file(arguments));

  BECK_ASSIGN(const auto admin, connect(arguments));
  BECK_TRY(scope.expand_all(*admin));
  BECK_ASSIGN(const std::set<std::string> groups, select_groups(*admin, arguments));
  Failures failures(output);
  OffsetsByGroup results;
  for (const std::string& group : groups) {
    if (arguments.has("all-groups") && target.kind == Kind::listed && !listed.contains(group)) {
      continue;
    }
    target.listed = listed[group];
    const auto plan = reset_group(*admin, arguments, group, scope.partitions, target);
    if (failures.check(plan)) {
      std::ranges::for_each(plan->remarks, [&](const auto& remark) { output.notice(remark); });
      results[group] = plan->offsets;
    }
  }
  if (!results.empty() || failures.status()) {
    if (arguments.has("export")) {
      output.line("{}", client::format_offsets_csv(results, named_groups(arguments).size() != 1));
    } else {
      print_new_offsets(results, arguments.has("json"), output);
    }
  }
  if (!results.empty() && !arguments.has_any({"dry-run", "execute"})) {
    output.notice("nothing was changed; add --execute to commit these offsets");
  }
  return failures.status();
}

} // namespace beck::cmd::consumer_groups
