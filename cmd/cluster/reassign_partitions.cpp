#include "client/admin/nodes.h"
#include "client/admin/reassignment_plan.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/controller_connection.h"
#include "cmd/cluster/reassignment.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace {

using client::Assignment;
using client::ReplicaName;

constexpr Flag reassignment_actions[] = {
    {.name = "generate",
     .help = "Propose a reassignment plan that spreads some topics over some brokers.",
     .is_action = true},
    {.name = "execute",
     .help = "Start moving replicas as a reassignment plan says.",
     .is_action = true},
    {.name = "verify",
     .help = "Print how far a reassignment plan has got, and remove its throttles once no replica "
             "is moving.",
     .is_action = true},
    {.name = "cancel",
     .help = "Cancel the unfinished moves of a reassignment plan.",
     .is_action = true},
    {.name = "list",
     .help = "Print the partitions that are being reassigned between brokers.",
     .is_action = true},
};

constexpr Flag plan_generation_flags[] = {
    {.name = "topics-to-move-json-file",
     .value = "FILE",
     .help = "The topics for which generate makes a plan, as a JSON file: {\"topics\": "
             "[{\"topic\": \"orders\"}]}."},
    {.name = "broker-list",
     .value = "ID,...",
     .help = "The ids of the brokers on which generate places the replicas."},
    {.name = "disable-rack-aware",
     .help =
         "With generate, ignore the brokers' racks. By default replicas are spread over racks."},
};

constexpr Flag plan_execution_flags[] = {
    {.name = "reassignment-json-file",
     .value = "FILE",
     .help = "The reassignment plan to execute, verify or cancel, as generate prints it."},
    {.name = "throttle",
     .value = "BYTES",
     .help = "With execute, limit replication between brokers to BYTES per second. By default no "
             "throttle is set."},
    {.name = "replica-alter-log-dirs-throttle",
     .value = "BYTES",
     .help = "With execute, limit copying between one broker's log directories to BYTES per "
             "second. By default no throttle is set."},
    {.name = "additional",
     .help = "Execute the plan even though another reassignment is in progress."},
    {.name = "disallow-replication-factor-change",
     .help = "With execute, refuse a plan that changes a partition's replication factor."},
    {.name = "preserve-throttles", .help = "With verify or cancel, leave the throttles in place."},
    {.name = "timeout",
     .value = "MS",
     .help = "How many milliseconds to wait for moves between log directories to begin. The "
             "default is 10000."},
};

Status check_reassign_partitions_flags(const Arguments& arguments) {
  if (arguments.action().empty()) {
    return usage_error("say what to do: generate, execute, verify, cancel or list");
  }
  for (const char* flag : {"topics-to-move-json-file", "broker-list"}) {
    BECK_TRY(arguments.needs_one_of("generate", {flag}));
    BECK_TRY(arguments.needs_one_of(flag, {"generate"}));
  }
  for (const char* action : {"execute", "verify", "cancel"}) {
    BECK_TRY(arguments.needs_one_of(action, {"reassignment-json-file"}));
  }
  for (const char* flag : {"throttle", "replica-alter-log-dirs-throttle", "additional",
                           "disallow-replication-factor-change"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"execute"}));
  }
  BECK_TRY(arguments.needs_one_of("reassignment-json-file", {"execute", "verify", "cancel"}));
  BECK_TRY(arguments.needs_one_of("disable-rack-aware", {"generate"}));
  BECK_TRY(arguments.needs_one_of("preserve-throttles", {"verify", "cancel"}));
  BECK_TRY(arguments.needs_one_of("timeout", {"execute", "cancel"}));
  BECK_TRY(arguments.number<int64_t>("timeout", 0));
  return arguments.needs_one_of("bootstrap-controller", {"list", "cancel"});
}

Result<std::set<NodeId>> read_brokers(std::string_view list) {
  std::set<NodeId> brokers;
  for (const std::string& item : split_list(list)) {
    const auto id = parse_number<int32_t>(item);
    if (!id || !brokers.emplace(*id).second) {
      return usage_error("--broker-list takes brokers' ids, each once, and not '{}'", list);
    }
  }
  return brokers;
}

Assignment assignment_of(const client::Topics& topics) {
  Assignment assignment;
  for (const auto& [name, topic] : topics) {
    for (const client::PartitionDescription& partition : topic.partitions) {
      assignment[{name, partition.index}] = partition.replicas;
    }
  }
  return assignment;
}

/// Of those of `brokers` that are live.
Result<std::map<NodeId, std::string>> find_racks(const Reassigner& job, std::set<NodeId> brokers) {
  BECK_ASSIGN(const auto cluster, client::describe_cluster(job.admin));
  std::map<NodeId, std::string> racks;
  size_t rackless = 0;
  for (const auto& broker : cluster.brokers) {
    if (brokers.erase(broker.broker_id) > 0) {
      racks[broker.broker_id] =
          job.arguments.has("disable-rack-aware") ? "" : broker.rack.value_or("");
      rackless += racks[broker.broker_id].empty() ? 1 : 0;
    }
  }
  if (rackless > 0 && rackless < racks.size()) {
    return failure("only some of the brokers have a broker.rack; add --disable-rack-aware");
  }
  for (const NodeId broker : brokers) {
    job.output.notice(fmt::format("the cluster has no live broker {}, which is left out", broker));
  }
  return racks;
}

void write_brokers(JsonWriter& json, std::string_view key, const client::Replicas& brokers) {
  json.key(key).begin_array();
  for (const NodeId broker : brokers) {
    json.number(broker.value);
  }
  json.end_array();
}

void report_partition(const Reassigner& job, const TopicPartition& name, bool is_moving,
                      const client::Replicas& now, const client::Replicas& target) {
  const bool is_astray = !is_moving && now != target;
  const std::string text =
      is_astray ? fmt::format("There is no active reassignment of partition {}, but replica set "
                              "is {} rather than {}.\n",
                              name, fmt::join(now, ","), fmt::join(target, ","))
                : fmt::format("Reassignment of partition {} is {}.\n", name,
                              is_moving ? "still in progress" : "completed");
  job.report(text, "partition", [&](JsonWriter& json) {
    const char* settled = is_astray ? "elsewhere" : "completed";
    write_partition(json, name).key("state").string(is_moving ? "moving" : settled);
    write_brokers(json, "replicas", now);
  });
}

/// A word for JSON, and the script's sentence.
std::pair<std::string_view, std::string> state_of(const ReplicaName& replica,
                                                  const client::ReplicaDirectories& now,
                                                  const std::string& target) {
  const auto& [broker, partition] = replica;
  if (now.current.empty()) {
    return {"missing", fmt::format("Partition {} is not found in any live log dir on broker {}. "
                                   "There is likely an offline log directory on the broker.",
                                   partition, broker)};
  }
  if (now.future == target) {
    return {"moving",
            fmt::format("Reassignment of replica {} is still in progress.", to_string(replica))};
  }
  if (!now.future.empty()) {
    return {"moving",
            fmt::format("Partition {} on broker {} is being moved to log dir {} instead of {}.",
                        partition, broker, now.future, target)};
  }
  if (now.current != target) {
    return {"elsewhere",
            fmt::format("Partition {} on broker {} is not being moved from log dir {} to {}.",
                        partition, broker, now.current, target)};
  }
  return {"completed",
          fmt::format("Reassignment of replica {} completed successfully.", to_string(replica))};
}

Status run_reassign_partitions(const Arguments& arguments, Output& output) {
  BECK_TRY(check_reassign_partitions_flags(arguments));
  if (const auto path = arguments.value("topics-to-move-json-file")) {
    BECK_ASSIGN(const auto brokers, read_brokers(arguments.value("broker-list").value_or("")));
    BECK_ASSIGN(const auto topics, read_topics_file(*path));
    BECK_ASSIGN(const auto admin, connect_to_any_node(arguments));
    return Reassigner{*admin, arguments, output}.generate(topics, brokers);
  }
  ReassignmentFile file;
  if (const auto path = arguments.value("reassignment-json-file")) {
    BECK_ASSIGN(file, ReassignmentFile::read(*path));
  }
  BECK_ASSIGN(const auto admin, connect_to_any_node(arguments));
  const Reassigner job{*admin, arguments, output};
  if (arguments.has("execute")) {
    return job.execute(file);
  }
  if (arguments.has("verify")) {
    return job.verify(file);
  }
  return arguments.has("cancel") ? job.cancel(file) : job.list();
}

} // namespace

Status Reassigner::generate(const std::set<std::string>& topics,
                            const std::set<NodeId>& brokers) const {
  BECK_ASSIGN(const client::Topics existing, client::list_topics(admin, topics));
  for (const std::string& topic : topics) {
    if (!existing.contains(topic)) {
      return client::missing_topic(topic, existing);
    }
  }
  BECK_ASSIGN(const ReassignmentFile current, with_directories(assignment_of(existing)));
  BECK_ASSIGN(const auto racks, find_racks(*this, brokers));
  BECK_ASSIGN(Assignment proposed, client::propose_assignment(current.replicas, racks));
  say(fmt::format("Current partition replica assignment\n{}\n\n"
                  "Proposed partition reassignment configuration\n",
                  current.to_json()));
  output.line("{}", ReassignmentFile{std::move(proposed)}.to_json());
  return {};
}

Status Reassigner::list() const {
  BECK_ASSIGN(const auto moves, client::list_reassignments(admin));
  say(moves.empty() ? "No partition reassignments found.\n" : "Current partition reassignments:\n");
  const auto part = [](std::string_view title, const client::Replicas& brokers) {
    return brokers.empty() ? "" : fmt::format(" {}: {}.", title, fmt::join(brokers, ","));
  };
  for (const auto& entry : moves) {
    const client::Reassignment& move = entry.second;
    report(fmt::format("{}:{}{}{}\n", entry.first, part("replicas", move.replicas),
                       part("adding", move.adding), part("removing", move.removing)),
           "partition", [&](JsonWriter& json) {
             write_brokers(write_partition(json, entry.first), "replicas", move.replicas);
             write_brokers(json, "adding", move.adding);
             write_brokers(json, "removing", move.removing);
           });
  }
  return {};
}

Status Reassigner::verify(const ReassignmentFile& file) const {
  BECK_ASSIGN(const auto moves, client::list_reassignments(admin));
  BECK_ASSIGN(Assignment current, current_replicas(file));
  say("Status of partition reassignment:\n");
  for (const auto& [partition, target] : file.replicas) {
    report_partition(*this, partition, moves.contains(partition), current[partition], target);
  }
  // Brokers' throttles are shared with the moves of other plans.
  bool is_over = moves.empty();
  BECK_ASSIGN(const auto found, locate(file.directories));
  for (const auto& entry : found) {
    const ReplicaName& replica = entry.first;
    const auto state = state_of(replica, entry.second, file.directories.at(replica));
    is_over = is_over && state.first != "moving" && state.first != "missing";
    report(state.second + '\n', "replica", [&](JsonWriter& json) {
      write_partition(json, replica.partition).key("broker").number(replica.broker.value);
      json.key("state").string(state.first);
    });
  }
  say(found.empty() ? "\n" : "");
  return is_over ? clear_throttles(file) : Status();
}

Result<Assignment> Reassigner::current_replicas(const ReassignmentFile& file) const {
  std::set<std::string> names;
  for (const auto& [partition, replicas] : file.replicas) {
    names.insert(partition.topic);
  }
  BECK_ASSIGN(const client::Topics topics, client::list_topics(admin, names));
  Assignment current = assignment_of(topics);
  std::erase_if(current, [&](const auto& each) { return !file.replicas.contains(each.first); });
  return current;
}

Result<ReassignmentFile> Reassigner::with_directories(Assignment replicas) const {
  ReassignmentFile file{std::move(replicas)};
  std::set<ReplicaName> live;
  for (const auto& [partition, brokers] : file.replicas) {
    for (const NodeId broker : brokers) {
      if (admin.nodes().contains(broker)) {
        live.insert({broker, partition});
      }
    }
  }
  BECK_ASSIGN(const auto found, client::locate_replicas(admin, live));
  for (const auto& [replica, directories] : found) {
    if (!directories.current.empty()) {
      file.directories[replica] = directories.current;
    }
  }
  return file;
}

Result<std::map<ReplicaName, client::ReplicaDirectories>>
Reassigner::locate(const client::DirectoryMoves& moves) const {
  std::set<ReplicaName> replicas;
  for (const auto& [replica, path] : moves) {
    replicas.insert(replica);
  }
  return client::locate_replicas(admin, replicas);
}

void Reassigner::report(std::string_view text, std::string_view type,
                        const Callback<void(JsonWriter&)>& write_fields) const {
  say(text);
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) { write_fields(json.key("type").string(type)); });
  }
}

void Reassigner::say(std::string_view text) const {
  if (!arguments.has("json")) {
    output.write(text);
  }
}

Subcommand reassign_partitions_subcommand() {
  return {.name = "reassign-partitions",
          .script = "kafka-reassign-partitions",
          .summary = "Move replicas between brokers, and between a broker's log directories.",
          .usage = {"generate --topics-to-move-json-file FILE --broker-list ID,...",
                    "execute --reassignment-json-file FILE [--throttle BYTES]",
                    "verify --reassignment-json-file FILE", "list"},
          .examples = {{"Plan to move some topics to brokers 2, 3 and 4.",
                        "beck reassign-partitions generate --topics-to-move-json-file topics.json "
                        "--broker-list 2,3,4 --json >plan.json"},
                       {"Start the moves, at 50 MB per second.",
                        "beck reassign-partitions execute --reassignment-json-file plan.json "
                        "--throttle 50000000"},
                       {"See whether the moves are done, and if so remove the throttle.",
                        "beck reassign-partitions verify --reassignment-json-file plan.json"}},
          .flag_groups = {actions_group(reassignment_actions),
                          {"Generating a plan", plan_generation_flags},
                          {"Carrying out a plan", plan_execution_flags},
                          json_output_group(),
                          connection_group(),
                          connection_group(only_bootstrap_controller_flag)},
          .run = run_reassign_partitions};
}

} // namespace beck::cmd
