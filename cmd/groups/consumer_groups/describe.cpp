#include "client/admin/partition_lag.h"
#include "cmd/cli/output.h"
#include "cmd/cli/table.h"
#include "cmd/groups/cells.h"
#include "cmd/groups/consumer_groups/actions.h"
#include "cmd/groups/listing.h"

namespace beck::cmd::groups::consumer_groups {
namespace {

using client::GroupDescription;
using client::MemberDescription;
using client::PartitionLag;

Table offsets_table(const std::string& group, const std::vector<PartitionLag>& rows, bool verbose) {
  const auto note = [](const PartitionLag& row) {
    return row.backlog ? note_on(*row.backlog) : "";
  };
  const bool has_notes =
      std::ranges::any_of(rows, [&](const auto& row) { return !note(row).empty(); });
  Table table({{"GROUP", name_width, true},
               {"TOPIC", name_width, true},
               {"PARTITION", 10},
               {"LEADER-EPOCH", 15, false, verbose},
               {"CURRENT-OFFSET", 15},
               {"LOG-END-OFFSET", 15},
               {"LAG", 15},
               minor_column("CONSUMER-ID"),
               minor_column("HOST"),
               {"CLIENT-ID", has_notes ? name_width : 0, has_notes},
               {"NOTE", 0, false, has_notes}});
  const MemberDescription nobody{.id = missing, .client_id = missing, .host = missing};
  for (const PartitionLag& row : rows) {
    const MemberDescription& owner = row.owner != nullptr ? *row.owner : nobody;
    table.add_row({group, row.partition.topic, cell(row.partition.partition),
                   cell(if_set(row.committed.leader_epoch)), cell(if_set(row.committed.offset)),
                   cell(if_set(row.log_end)), cell(row.lag()), owner.id, owner.host,
                   owner.client_id, note(row)});
  }
  return table;
}

Table members_table(const GroupDescription& group, bool verbose) {
  const auto count = [&](const auto& value, auto field) {
    return std::ranges::count(group.members, value, field);
  };
  const bool has_static = count("", &MemberDescription::instance_id) < std::ssize(group.members);
  const bool is_migrating = count(std::optional(true), &MemberDescription::is_upgraded) > 0 &&
                            count(std::optional(false), &MemberDescription::is_upgraded) > 0;
  Table table({{"GROUP", name_width, true},
               {"CONSUMER-ID", name_width, true},
               {"GROUP-INSTANCE-ID", 17, true, has_static},
               {"HOST", name_width, true},
               {"CLIENT-ID", name_width, true},
               {"#PARTITIONS", 15},
               {"", 0, false, !verbose}, // Kafka's short rows end in one more space.
               {"CURRENT-EPOCH", 15, false, verbose},
               {"CURRENT-ASSIGNMENT", 20, true, verbose},
               {"TARGET-EPOCH", 15, false, verbose},
               {"TARGET-ASSIGNMENT", 20, true, verbose},
               {"UPGRADED", 0, false, verbose && is_migrating}});
  for (const MemberDescription& member : group.members) {
    table.add_row({group.id, member.id, member.instance_id, member.host, member.client_id,
                   cell(std::ssize(member.assignment)), "", cell(member.epoch),
                   cell(member.assignment), cell(group.target_assignment_epoch),
                   cell(member.target_assignment),
                   member.is_upgraded ? fmt::format("{}", *member.is_upgraded) : missing});
  }
  return table;
}

Table state_table(const GroupDescription& group, bool verbose) {
  Table table({{"GROUP", name_width, true},
               {"COORDINATOR (ID)", 25, true},
               {"ASSIGNMENT-STRATEGY", 20},
               {"STATE", 20},
               {"GROUP-EPOCH", 15, false, verbose},
               {"TARGET-ASSIGNMENT-EPOCH", 25, false, verbose},
               {"#MEMBERS"}});
  const auto& [host, port] = group.coordinator_address;
  table.add_row({group.id, fmt::format("{}:{}  ({})", host, port, group.coordinator),
                 group.assignor.empty() ? missing : group.assignor, std::string(group.state),
                 cell(group.epoch), cell(group.target_assignment_epoch),
                 cell(std::ssize(group.members))});
  return table;
}

void print_offsets_json(const std::string& group, const std::vector<PartitionLag>& rows,
                        Output& output) {
  for (const PartitionLag& row : rows) {
    output.json_line([&](JsonWriter& json) { write_lag(json, group, row); });
  }
}

void print_members_json(const GroupDescription& group, Output& output) {
  for (const MemberDescription& member : group.members) {
    output.json_line([&](JsonWriter& json) {
      write_identity(json.key("group").string(group.id), &member);
      json.key("instance_id");
      member.instance_id.empty() ? json.null() : json.string(member.instance_id);
      write(json, "assignment", member.assignment);
      if (member.epoch) {
        write(json, "epoch", member.epoch);
        write(json, "target_assignment", member.target_assignment);
      }
    });
  }
}

void print_state_json(const GroupDescription& group, Output& output) {
  output.json_line([&](JsonWriter& json) {
    json.key("group").string(group.id).key("state").string(group.state);
    json.key("assignor").string(group.assignor).key("members").number(std::ssize(group.members));
    json.key("coordinator").number(group.coordinator.value);
    json.key("coordinator_address").string(group.coordinator_address.to_string());
    write(json, "epoch", group.epoch);
    write(json, "target_assignment_epoch", group.target_assignment_epoch);
  });
}

Status describe_one(client::Admin& admin, client::LagCounter& counter, const std::string& id,
                    const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const GroupDescription group, client::describe_group(admin, id));
  if (group.state == "Empty") {
    output.notice(fmt::format("consumer group '{}' has no active members", group.id));
  } else if (group.state != "Stable") {
    output.notice(fmt::format("consumer group '{}' is rebalancing", group.id));
  }
  const bool as_json = arguments.has("json");
  const bool verbose = arguments.has("verbose");
  const auto print = [&](const Table& table) {
    output.write("\n");
    table.print(output);
  };
  if (arguments.has("members")) {
    as_json ? print_members_json(group, output) : print(members_table(group, verbose));
  } else if (arguments.has("state")) {
    as_json ? print_state_json(group, output) : print(state_table(group, verbose));
  } else {
    BECK_ASSIGN(std::vector<PartitionLag> rows, client::measure_lag(admin, group));
    count_records(counter, group.id, rows, arguments, output);
    if (as_json) {
      print_offsets_json(group.id, rows, output);
    } else if (!rows.empty()) {
      print(offsets_table(group.id, rows, verbose));
    }
  }
  return {};
}

} // namespace

Status describe(const Arguments& arguments, Output& output) {
  return describe_each("consumer", describe_one, arguments, output);
}

} // namespace beck::cmd::groups::consumer_groups
