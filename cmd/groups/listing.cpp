#include "cmd/groups/listing.h"

#include "cmd/cli/failures.h"
#include "cmd/cli/output.h"
#include "cmd/cli/table.h"
#include "cmd/groups/cells.h"

namespace beck::cmd::groups {

using client::GroupListing;

Status list_with_states(std::string_view kind, std::span<const std::string_view> states,
                        const Arguments& arguments, Output& output) {
  // A word that is no valid state has become an operand.
  const bool has_stray_word = !arguments.operands().empty();
  const std::string text =
      has_stray_word ? arguments.operands().front() : arguments.value("state").value_or("");
  const auto wanted = parse_choices(text, states);
  if (has_stray_word || !wanted) {
    return arguments.has("state")
               ? usage_error("--state takes any of {}, not '{}'", fmt::join(states, ", "), text)
               : usage_error("unexpected argument '{}'; list takes no group", text);
  }
  BECK_ASSIGN(const auto admin, connect(arguments));
  BECK_ASSIGN(const auto groups, list_kind(*admin, kind));
  Table table({{"GROUP", name_width, true}, {"STATE"}});
  for (const GroupListing& group : groups) {
    if (!wanted->empty() && !wanted->contains(group.state)) {
      continue;
    }
    if (arguments.has("json")) {
      output.json_line([&](JsonWriter& json) {
        json.key("group").string(group.id).key("state").string(group.state);
      });
    } else if (arguments.has("state")) {
      table.add_row({group.id, std::string(group.state)});
    } else {
      output.line("{}", output.shown(group.id));
    }
  }
  if (arguments.has("state") && !arguments.has("json")) {
    table.print(output);
  }
  return {};
}

Status describe_each(std::string_view kind, DescribeOne describe, const Arguments& arguments,
                     Output& output) {
  BECK_TRY(arguments.at_most_one_of({"offsets", "members", "state"}));
  if (!arguments.value("state").value_or("").empty()) {
    return usage_error("--state takes a value only with --list");
  }
  BECK_ASSIGN(const auto admin, connect(arguments));
  BECK_ASSIGN(const std::set<std::string> groups, select_groups(*admin, arguments, kind));
  Failures failures(output);
  client::LagCounter counter(*admin);
  for (const std::string& id : groups) {
    const Status described = describe(*admin, counter, id, arguments, output);
    BECK_TRY(output.status());
    if (described.code() != ErrorCode::group_id_not_found || !arguments.has("all-groups")) {
      failures.check(described);
    }
  }
  return failures.status();
}

} // namespace beck::cmd::groups
