#include "client/admin/groups.h"

#include "base/text.h"
#include "base/text_encoding.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/table.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace {

using client::GroupListing;

constexpr Flag listing_actions[] = {
    {.name = "list",
     .help = "Print each group's name, type and protocol. This is the default action.",
     .is_action = true},
};

constexpr Flag group_filter_flags[] = {
    {.name = "consumer",
     .help = "List only consumer groups, whether of the type classic or consumer."},
    {.name = "share", .help = "List only share groups."},
    {.name = "streams", .help = "List only Kafka Streams groups."},
    {.name = "group-type",
     .value = "TYPE",
     .help = "List only the groups of this type: classic, consumer, share or streams.",
     .choices = "classic,consumer,share,streams"},
    {.name = "protocol",
     .value = "PROTOCOL",
     .help = "List only the groups of this protocol, such as consumer or connect."},
};

Result<std::optional<std::string_view>> type_from(const Arguments& arguments) {
  for (const std::string_view flag : {"consumer", "share", "streams"}) {
    BECK_TRY(arguments.excludes(flag, {"group-type", "protocol"}));
  }
  BECK_TRY(arguments.at_most_one_of({"consumer", "share", "streams"}));
  if (arguments.has_any({"share", "streams"})) {
    return arguments.has("share") ? "Share" : "Streams";
  }
  const auto text = arguments.value("group-type");
  const auto type = text ? client::spelling_of(*text, client::group_types) : std::nullopt;
  if (text && !type) {
    return usage_error("--group-type takes classic, consumer, share or streams, not '{}'", *text);
  }
  return type;
}

void print_table(const std::vector<GroupListing>& groups, Output& output) {
  size_t width = 20;
  for (const GroupListing& group : groups) {
    width = std::max({width, utf16_size(group.id), utf16_size(group.protocol)});
  }
  // Kafka's rows end in one more space than its header.
  const auto padded = [&](std::string text) {
    return output.window_width() ? text : text.append(width + 1 - utf16_size(text), ' ');
  };
  Table table({{"GROUP", width}, {"TYPE", width}, {"PROTOCOL", width}});
  for (const GroupListing& group : groups) {
    table.add_row({group.id, std::string(group.type), padded(group.protocol)});
  }
  table.print(output);
}

Status list(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto type, type_from(arguments));
  const auto protocol = arguments.value("protocol");
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  BECK_TRY(client::check_has_group_kind(*admin, to_lower(type.value_or(""))));
  BECK_ASSIGN(std::vector<GroupListing> groups, client::list_groups(*admin));
  std::erase_if(groups, [&](const GroupListing& group) {
    return (type && group.type != type) || (protocol && group.protocol != protocol) ||
           (arguments.has("consumer") && !group.is_consumer_group);
  });
  if (!arguments.has("json")) {
    print_table(groups, output);
    return {};
  }
  for (const GroupListing& group : groups) {
    output.json_line([&](JsonWriter& json) {
      json.key("group").string(group.id).key("type").string(group.type);
      json.key("protocol").string(group.protocol);
    });
  }
  return {};
}

} // namespace

Subcommand groups_subcommand() {
  return {.name = "groups",
          .script = "kafka-groups",
          .summary = "List consumer, share, streams and Connect groups together.",
          .usage = {"[list] [--consumer | --share | --streams]",
                    "[list] [--group-type TYPE] [--protocol PROTOCOL]"},
          .examples = {{"List all groups, with their types.", "beck groups"},
                       {"List the share groups as JSON.", "beck groups --share --json"}},
          .flag_groups = {actions_group(listing_actions),
                          {"Which groups", group_filter_flags},
                          json_output_group(),
                          connection_group()},
          .run = list};
}

} // namespace beck::cmd
