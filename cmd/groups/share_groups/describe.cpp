#include "cmd/cli/output.h"
#include "cmd/cli/table.h"
#include "cmd/groups/cells.h"
#include "cmd/groups/listing.h"
#include "cmd/groups/share_groups/actions.h"

namespace beck::cmd::groups::share_groups {
namespace {

using client::GroupDescription;
using groups::cell;
using groups::if_set;
using groups::write;

struct View {
  bool as_json = false;
  bool verbose = false;
};

void print(const Table& table, Output& output) {
  output.write("\n");
  table.print(output);
}

void print_offsets(const std::string& group, const client::ShareOffsets& offsets, View view,
                   Output& output) {
  Table table({{"GROUP", name_width, true},
               {"TOPIC", name_width, true},
               {"PARTITION", 10},
               {"LEADER-EPOCH", 13, false, view.verbose},
               {"START-OFFSET", 13},
               {"LAG"}});
  for (const auto& entry : offsets) {
    const TopicPartition& name = entry.first;
    const client::ShareOffset& offset = entry.second;
    if (!view.as_json) {
      table.add_row({group, name.topic, cell(name.partition), cell(if_set(offset.leader_epoch)),
                     cell(if_set(offset.start)), cell(offset.lag)});
      continue;
    }
    output.json_line([&](JsonWriter& json) {
      json.key("group").string(group).key("topic").string(name.topic);
      write(json, "partition", name.partition);
      write(json, "start_offset", if_set(offset.start));
      write(json, "leader_epoch", if_set(offset.leader_epoch));
      write(json, "lag", offset.lag);
    });
  }
  if (!view.as_json) {
    offsets.empty() ? output.line("\nShare group '{}' has no offset information.", group)
                    : print(table, output);
  }
}

void print_members(const GroupDescription& group, View view, Output& output) {
  Table table({{"GROUP", name_width, true},
               {"CONSUMER-ID", name_width, true},
               {"HOST", name_width, true},
               {"CLIENT-ID", name_width, true},
               {"#PARTITIONS", 12},
               {"MEMBER-EPOCH", 13, false, view.verbose},
               {"ASSIGNMENT"}});
  for (const client::MemberDescription& member : group.members) {
    if (!view.as_json) {
      table.add_row({group.id, member.id, member.host, member.client_id,
                     cell(std::ssize(member.assignment)), cell(member.epoch),
                     member.assignment.empty() ? "" : cell(member.assignment)});
      continue;
    }
    output.json_line([&](JsonWriter& json) {
      write_identity(json.key("group").string(group.id), &member);
      write(json, "epoch", member.epoch);
      write(json, "assignment", member.assignment);
    });
  }
  if (!view.as_json && !group.members.empty()) {
    print(table, output);
  }
}

void print_state(const GroupDescription& group, View view, Output& output) {
  if (view.as_json) {
    output.json_line([&](JsonWriter& json) {
      write_state(json, group);
      write(json, "assignment_epoch", group.target_assignment_epoch);
    });
    return;
  }
  Table table({{"GROUP", name_width, true},
               {"COORDINATOR (ID)", 25, true},
               {"STATE", 15},
               {"GROUP-EPOCH", 12, false, view.verbose},
               {"ASSIGNMENT-EPOCH", 17, false, view.verbose},
               {"#MEMBERS"}});
  const auto& [host, port] = group.coordinator_address;
  table.add_row({group.id, fmt::format("{}:{}  ({})", host, port, group.coordinator),
                 std::string(group.state), cell(group.epoch), cell(group.target_assignment_epoch),
                 cell(std::ssize(group.members))});
  print(table, output);
}

Status describe_one(client::Admin& admin, client::LagCounter& /*counter*/, const std::string& id,
                    const Arguments& arguments, Output& output) {
  const View view{arguments.has("json"), arguments.has("verbose")};
  BECK_ASSIGN(const GroupDescription group, client::describe_share_group(admin, id));
  if (!arguments.has_any({"members", "state"})) {
    BECK_ASSIGN(const client::ShareOffsets offsets, client::fetch_share_offsets(admin, id));
    print_offsets(id, offsets, view, output);
    return {};
  }
  if (group.state == "Empty") {
    output.notice(fmt::format("share group '{}' has no active members", id));
  }
  arguments.has("members") ? print_members(group, view, output) : print_state(group, view, output);
  return {};
}

} // namespace

Status list(const Arguments& arguments, Output& output) {
  return list_with_states("share", client::share_group_states, arguments, output);
}

Status describe(const Arguments& arguments, Output& output) {
  return describe_each("share", describe_one, arguments, output);
}

} // namespace beck::cmd::groups::share_groups
