#include "base/text_encoding.h"
#include "cmd/cli/output.h"
#include "cmd/cli/table.h"
#include "cmd/groups/cells.h"
#include "cmd/groups/consumer_groups/actions.h"
#include "cmd/groups/selection.h"

namespace beck::cmd::groups::consumer_groups {
namespace {

using client::GroupListing;

/// Empty for all.
Result<std::set<std::string_view>> read_choices(const Arguments& arguments, std::string_view flag,
                                                std::span<const std::string_view> names) {
  // A word that is no valid value has become an operand.
  const bool has_stray_word = arguments.has(flag) && !arguments.operands().empty();
  const std::string text =
      has_stray_word ? arguments.operands().front() : arguments.value(flag).value_or("");
  if (const auto choices = parse_choices(text, names); choices && !has_stray_word) {
    return *choices;
  }
  return usage_error("--{} takes any of {}, not '{}'", flag, fmt::join(names, ", "), text);
}

void print_table(const std::vector<GroupListing>& groups, const Arguments& arguments,
                 Output& output) {
  size_t longest = name_width;
  for (const GroupListing& group : groups) {
    longest = std::max(longest, utf16_size(group.id));
  }
  Table table({{"GROUP", longest + 10},
               {.title = "TYPE", .width = 20, .is_shown = arguments.has("type")},
               {.title = "STATE", .width = 20, .is_shown = arguments.has("state")}});
  for (const GroupListing& group : groups) {
    table.add_row({group.id, std::string(group.type), std::string(group.state)});
  }
  table.print(output);
}

} // namespace

Status list(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto states, read_choices(arguments, "state", client::consumer_group_states));
  BECK_ASSIGN(const auto types, read_choices(arguments, "type", client::consumer_group_types));
  if (!arguments.operands().empty()) {
    return usage_error("unexpected argument '{}'; list takes no group", arguments.operands()[0]);
  }
  BECK_ASSIGN(const auto admin, connect(arguments));
  BECK_ASSIGN(std::vector<GroupListing> groups, client::list_groups(*admin, !states.empty()));
  std::erase_if(groups, [&](const GroupListing& group) {
    return !group.is_consumer_group || (!states.empty() && !states.contains(group.state)) ||
           (!types.empty() && !types.contains(group.type));
  });
  if (arguments.has_any({"state", "type"}) && !arguments.has("json")) {
    print_table(groups, arguments, output);
    return {};
  }
  for (const GroupListing& group : groups) {
    if (!arguments.has("json")) {
      output.line("{}", output.shown(group.id));
      continue;
    }
    output.json_line([&](JsonWriter& json) {
      json.key("group").string(group.id).key("type").string(group.type);
      json.key("state").string(group.state);
    });
  }
  return {};
}

} // namespace beck::cmd::groups::consumer_groups
