#include "client/admin/partition_lag.h"
#include "cmd/cli/output.h"
#include "cmd/cli/table.h"
#include "cmd/groups/cells.h"
#include "cmd/groups/lag_notes.h"
#include "cmd/groups/listing.h"
#include "cmd/groups/streams_groups/actions.h"

namespace beck::cmd::groups::streams_groups {
namespace {

using client::PartitionLag;
using client::StreamsGroupDescription;
using groups::cell;
using groups::if_set;
using groups::write;
using protocol::TasksByRole;

struct Role {
  std::string_view title;
  std::string_view key;
  std::vector<protocol::TaskIds> TasksByRole::* tasks;
};

constexpr Role roles[] = {{"ACTIVE", "active", &TasksByRole::active_tasks},
                          {"STANDBY", "standby", &TasksByRole::standby_tasks},
                          {"WARMUP", "warmup", &TasksByRole::warmup_tasks}};

/// "ACTIVE: 0:[0,1]; 1:[2]; STANDBY: 1:[0]; ".
std::string text_of(const TasksByRole& tasks, std::string_view prefix) {
  std::string text;
  for (const Role& role : roles) {
    text += (tasks.*role.tasks).empty() ? "" : fmt::format("{}{}: ", prefix, role.title);
    for (const auto& [subtopology, partitions] : tasks.*role.tasks) {
      text += fmt::format("{}:[{}]; ", subtopology, fmt::join(partitions, ","));
    }
  }
  return text;
}

void write_tasks(JsonWriter& json, std::string_view key, const TasksByRole& tasks) {
  json.key(key).begin_array();
  for (const Role& role : roles) {
    for (const auto& [subtopology, partitions] : tasks.*role.tasks) {
      for (const int32_t partition : partitions) {
        json.begin_object().key("role").string(role.key).key("subtopology").string(subtopology);
        json.key("partition").number(partition).end_object();
      }
    }
  }
  json.end_array();
}

void print_members(const StreamsGroupDescription& group, bool as_json, bool verbose,
                   Output& output) {
  Table table({{"GROUP", name_width, true},
               {"TARGET-ASSIGNMENT-EPOCH", 25, false, verbose},
               {"TOPOLOGY-EPOCH", 14, false, verbose},
               {"MEMBER", name_width, true},
               {"MEMBER-PROTOCOL", 15, false, verbose},
               {"MEMBER-EPOCH", 15, false, verbose},
               minor_column("PROCESS"),
               {"CLIENT-ID", name_width, true},
               {"ASSIGNMENTS"}});
  for (const client::MemberDescription& member : group.members) {
    const StreamsGroupDescription::Thread& thread = group.threads.at(member.id);
    if (!as_json) {
      table.add_row(
          {group.id, cell(group.target_assignment_epoch), cell(group.topology_epoch), member.id,
           member.is_upgraded == false ? "classic" : "streams", cell(member.epoch), thread.process,
           member.client_id,
           text_of(thread.tasks, "") + (verbose ? text_of(thread.target_tasks, "TARGET-") : "")});
      continue;
    }
    output.json_line([&](JsonWriter& json) {
      write_identity(json.key("group").string(group.id), &member);
      write(json.key("process").string(thread.process), "epoch", member.epoch);
      write_tasks(json, "tasks", thread.tasks);
      write_tasks(json, "target_tasks", thread.target_tasks);
    });
  }
  if (!as_json && !group.members.empty()) {
    table.print(output);
  }
}

void print_state(const StreamsGroupDescription& group, bool as_json, bool verbose, Output& output) {
  if (as_json) {
    output.json_line([&](JsonWriter& json) {
      write_state(json, group);
      write(json, "target_assignment_epoch", group.target_assignment_epoch);
      write(json, "topology_epoch", group.topology_epoch);
    });
    return;
  }
  Table table({{"GROUP", name_width, true},
               {"COORDINATOR (ID)", 25, true},
               {"STATE", 25},
               {"GROUP-EPOCH", 15, false, verbose},
               {"TARGET-ASSIGNMENT-EPOCH", 25, false, verbose},
               {"#MEMBERS"}});
  const auto& [host, port] = group.coordinator_address;
  table.add_row({group.id, fmt::format("{}:{} ({})", host, port, group.coordinator),
                 std::string(group.state), cell(group.epoch), cell(group.target_assignment_epoch),
                 cell(std::ssize(group.members))});
  table.print(output);
}

/// Without a commit, the lag is all that the partition has. As in Kafka's script, the table has
/// only the partitions of active tasks; JSON has every one with an offset too.
Status print_offsets(client::Admin& admin, client::LagCounter& counter,
                     const StreamsGroupDescription& group, const Arguments& arguments,
                     Output& output) {
  const bool as_json = arguments.has("json");
  const bool verbose = arguments.has("verbose");
  BECK_ASSIGN(std::vector<PartitionLag> rows, client::measure_lag(admin, group));
  // A task's input may have fewer partitions than its subtopology has tasks.
  std::erase_if(rows, [&](const PartitionLag& row) {
    return (!as_json && row.owner == nullptr) ||
           (!row.log_end.is_set() && !row.committed.offset.is_set());
  });
  for (PartitionLag& row : rows) {
    row.counts_from_start = true;
  }
  count_records(counter, group.id, rows, arguments, output);
  Table table({{"GROUP", name_width, true},
               {"TOPIC", name_width, true},
               {"PARTITION", 10},
               {"CURRENT-OFFSET", 15, false, verbose},
               {"LEADER-EPOCH", 15, false, verbose},
               {"LOG-END-OFFSET", 15, false, verbose},
               {"OFFSET-LAG", verbose ? size_t{15} : 0}});
  for (const PartitionLag& row : rows) {
    if (as_json) {
      output.json_line([&](JsonWriter& json) { write_lag(json, group.id, row); });
    } else {
      table.add_row({group.id, row.partition.topic, cell(row.partition.partition),
                     cell(if_set(row.committed.offset)), cell(if_set(row.committed.leader_epoch)),
                     cell(if_set(row.log_end)), cell(row.lag())});
    }
  }
  if (!as_json && !group.members.empty()) {
    table.print(output);
  }
  return {};
}

Status describe_one(client::Admin& admin, client::LagCounter& counter, const std::string& id,
                    const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const StreamsGroupDescription group, client::describe_streams_group(admin, id));
  if (group.members.empty()) {
    output.notice(fmt::format("streams group '{}' has no active members", id));
  }
  const bool as_json = arguments.has("json");
  const bool verbose = arguments.has("verbose");
  if (arguments.has_any({"members", "state"})) {
    (arguments.has("members") ? print_members : print_state)(group, as_json, verbose, output);
    return {};
  }
  return print_offsets(admin, counter, group, arguments, output);
}

} // namespace

Status describe(const Arguments& arguments, Output& output) {
  return describe_each(kind, describe_one, arguments, output);
}

} // namespace beck::cmd::groups::streams_groups
