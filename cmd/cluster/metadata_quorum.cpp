#include "client/admin/nodes.h"
#include "client/admin/quorum.h"
#include "client/setting_names.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/controller_connection.h"
#include "cmd/cli/tabbed_table.h"
#include "cmd/subcommands.h"
#include "config/settings_file.h"
#include "inspect/formatting.h"

namespace beck::cmd {
namespace {

using client::QuorumDescription;
using client::VoterEndpoint;
using Replica = QuorumDescription::Replica;

constexpr Flag quorum_actions[] = {
    {.name = "describe",
     .help = "Describe the KRaft quorum. Needs --status or --replication.",
     .is_action = true},
    {.name = "add-controller",
     .help =
         "Make a controller a voter. --command-config names that controller's configuration file.",
     .is_action = true},
    {.name = "remove-controller",
     .help = "Remove a controller from the voters.",
     .is_action = true},
};

constexpr Flag quorum_describe_flags[] = {
    {.name = "status", .help = "With describe, show the quorum's leader, voters and observers."},
    {.name = "replication",
     .help = "With describe, show how far each node has replicated the metadata log."},
    {.name = "human-readable",
     .help = "With --replication, show ages instead of epoch milliseconds."},
    json_flag,
};

constexpr Flag voter_change_flags[] = {
    {.name = "controller-id",
     .letter = 'i',
     .value = "NODE",
     .help = "The node.id of the controller to remove."},
    {.name = "controller-directory-id",
     .letter = 'd',
     .value = "ID",
     .help = "The directory id of the controller to remove, as 'describe --replication' shows it."},
    {.name = "dry-run",
     .help = "Print which controller would be added or removed, and change nothing."},
};

std::vector<std::string> texts_of(const std::vector<VoterEndpoint>& endpoints) {
  std::vector<std::string> texts(endpoints.size());
  std::ranges::transform(endpoints, texts.begin(), &VoterEndpoint::to_string);
  return texts;
}

std::vector<std::string> endpoints_of(const QuorumDescription& quorum, const Replica& replica) {
  const auto found = quorum.endpoints.find(replica.replica_id);
  return found == quorum.endpoints.end() ? std::vector<std::string>() : texts_of(found->second);
}

void write_node(JsonWriter& json, NodeId id, Uuid directory_id) {
  json.key("id").number(id.value).key("directory_id");
  directory_id.is_set() ? json.string(directory_id.to_string()) : json.null();
}

void write_endpoints(JsonWriter& json, const std::vector<std::string>& endpoints) {
  json.key("endpoints").begin_array();
  for (const std::string& endpoint : endpoints) {
    json.string(endpoint);
  }
  json.end_array();
}

/// Kafka's -1 is null.
void write_time(JsonWriter& json, std::string_view key, int64_t time_ms) {
  time_ms == -1 ? json.key(key).null() : json.key(key).number(time_ms);
}

void write_replicas(JsonWriter& json, const QuorumDescription& quorum,
                    const std::vector<Replica>& replicas) {
  json.begin_array();
  for (const Replica& replica : replicas) {
    write_node(json.begin_object(), replica.replica_id, replica.replica_directory_id);
    write_endpoints(json, endpoints_of(quorum, replica));
    json.end_object();
  }
  json.end_array();
}

std::string list_of(const QuorumDescription& quorum, const std::vector<Replica>& replicas) {
  std::vector<std::string> items;
  for (const Replica& replica : replicas) {
    std::string& item = items.emplace_back(fmt::format(R"({{"id": {})", replica.replica_id));
    if (replica.replica_directory_id.is_set()) {
      item += fmt::format(R"(, "directoryId": "{}")", replica.replica_directory_id.to_string());
    }
    if (const auto endpoints = endpoints_of(quorum, replica); !endpoints.empty()) {
      item += fmt::format(R"(, "endpoints": ["{}"])", fmt::join(endpoints, R"(", ")"));
    }
    item += '}';
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

/// For a person's window, in place of the two lists.
void print_members(const QuorumDescription& quorum, Output& output) {
  Rows rows{{"NodeId", "Role", "DirectoryId", "Endpoints"}};
  for (const auto* replicas : {&quorum.voters, &quorum.observers}) {
    for (const Replica& replica : *replicas) {
      rows.push_back({cell(replica.replica_id), replicas == &quorum.voters ? "Voter" : "Observer",
                      replica.replica_directory_id.to_string(),
                      fmt::to_string(fmt::join(endpoints_of(quorum, replica), ", "))});
    }
  }
  output.write("\n");
  print_table(rows, output);
}

int64_t lag_of(const QuorumDescription& quorum, const Replica& replica) {
  return quorum.leader.log_end_offset.value - replica.log_end_offset.value;
}

/// -1 if it is not known.
int64_t lag_ms_of(const QuorumDescription& quorum, const Replica& voter) {
  const int64_t leader_ms = quorum.leader.last_caught_up_timestamp;
  const int64_t voter_ms = voter.last_caught_up_timestamp;
  if (voter.replica_id == quorum.leader.replica_id) {
    return 0;
  }
  return leader_ms == -1 || voter_ms == -1 ? -1 : leader_ms - voter_ms;
}

void print_status(const std::string& cluster_id, const QuorumDescription& quorum, bool is_json,
                  Output& output) {
  const Replica last = quorum.voters.empty()
                           ? quorum.leader
                           : std::ranges::min(quorum.voters, {}, &Replica::log_end_offset);
  if (is_json) {
    output.json_line([&](JsonWriter& json) {
      json.key("cluster_id").string(cluster_id);
      json.key("leader").number(quorum.leader.replica_id.value);
      json.key("leader_epoch").number(quorum.leader_epoch.value);
      json.key("high_watermark").number(quorum.high_watermark.value);
      json.key("max_follower_lag").number(lag_of(quorum, last));
      write_time(json, "max_follower_lag_ms", lag_ms_of(quorum, last));
      write_replicas(json.key("voters"), quorum, quorum.voters);
      write_replicas(json.key("observers"), quorum, quorum.observers);
    });
    return;
  }
  const auto print = [&](std::string_view label, const auto& value) {
    output.line("{:24}{}", label, value);
  };
  print("ClusterId:", cluster_id);
  print("LeaderId:", quorum.leader.replica_id);
  print("LeaderEpoch:", quorum.leader_epoch);
  print("HighWatermark:", quorum.high_watermark);
  print("MaxFollowerLag:", lag_of(quorum, last));
  print("MaxFollowerLagTimeMs:", lag_ms_of(quorum, last));
  if (output.window_width()) {
    print_members(quorum, output);
    return;
  }
  print("CurrentVoters:", list_of(quorum, quorum.voters));
  print("CurrentObservers:", list_of(quorum, quorum.observers));
}

std::vector<std::pair<Replica, std::string>> with_roles(const QuorumDescription& quorum) {
  std::vector<std::pair<Replica, std::string>> replicas{{quorum.leader, "Leader"}};
  for (const Replica& voter : quorum.voters) {
    if (voter.replica_id != quorum.leader.replica_id) {
      replicas.emplace_back(voter, "Follower");
    }
  }
  for (const Replica& observer : quorum.observers) {
    replicas.emplace_back(observer, "Observer");
  }
  return replicas;
}

void print_replication(const QuorumDescription& quorum, bool shows_ages, Output& output) {
  const int64_t now_ms = wall_clock_ms();
  const auto time_cell = [&](int64_t time_ms) {
    return shows_ages && time_ms >= 0
               ? fmt::format("{} ms ago", std::max<int64_t>(now_ms - time_ms, 0))
               : cell(time_ms);
  };
  Rows rows{{"NodeId", "DirectoryId", "LogEndOffset", "Lag", "LastFetchTimestamp",
             "LastCaughtUpTimestamp", "Status"}};
  for (const auto& [replica, role] : with_roles(quorum)) {
    rows.push_back({cell(replica.replica_id), replica.replica_directory_id.to_string(),
                    cell(replica.log_end_offset), cell(lag_of(quorum, replica)),
                    time_cell(replica.last_fetch_timestamp),
                    time_cell(replica.last_caught_up_timestamp), role});
  }
  print_table(rows, output);
}

void print_replication_json(const QuorumDescription& quorum, Output& output) {
  for (const auto& entry : with_roles(quorum)) {
    const Replica& replica = entry.first;
    output.json_line([&](JsonWriter& json) {
      write_node(json, replica.replica_id, replica.replica_directory_id);
      json.key("log_end_offset").number(replica.log_end_offset.value);
      json.key("lag").number(lag_of(quorum, replica));
      write_time(json, "last_fetch_timestamp", replica.last_fetch_timestamp);
      write_time(json, "last_caught_up_timestamp", replica.last_caught_up_timestamp);
      json.key("status").string(to_lower(entry.second));
    });
  }
}

Status describe(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto admin, connect_to_any_node(arguments));
  BECK_ASSIGN(const QuorumDescription quorum, client::describe_quorum(*admin));
  if (arguments.has("status")) {
    BECK_ASSIGN(const auto cluster, client::describe_cluster(*admin));
    print_status(cluster.cluster_id, quorum, arguments.has("json"), output);
  } else if (arguments.has("json")) {
    print_replication_json(quorum, output);
  } else {
    print_replication(quorum, arguments.has("human-readable"), output);
  }
  return {};
}

/// As connect_to_any_node(), but with no warning for each of the controller's own settings.
Result<std::unique_ptr<client::Admin>> connect_with_controllers_file(const Arguments& arguments) {
  using Endpoint = client::Admin::Endpoint;
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  // That file is first of all a node's, and need not say how a client logs in.
  if (!properties.contains("security.protocol") && default_client_file()) {
    BECK_ASSIGN(properties, client_properties(arguments, std::nullopt));
  }
  BECK_ASSIGN(const Properties flagged, arguments.properties("command-property"));
  std::erase_if(properties, [&](const auto& entry) {
    return !flagged.contains(entry.first) &&
           std::ranges::count(client::setting_names(), entry.first, &client::SettingName::name) ==
               0;
  });
  auto settings = client::ClientSettings::parse(properties);
  if (!settings) {
    return usage_error("{}", settings.error().message);
  }
  return client::Admin::connect(*std::move(settings), arguments.has("bootstrap-controller")
                                                          ? Endpoint::controllers
                                                          : Endpoint::brokers);
}

Status add_controller(const Arguments& arguments, Output& output) {
  const std::string path = arguments.value("command-config").value_or("");
  BECK_ASSIGN(const Properties settings, config::read_settings_file(path));
  const auto added = inspect::ControllerIdentity::read(local_file_system(), settings);
  if (!added) {
    return added.error().within(path);
  }
  std::vector<VoterEndpoint> endpoints;
  for (const auto& [listener, address] : added->endpoints) {
    endpoints.push_back({listener, address});
  }
  const bool is_dry = arguments.has("dry-run");
  if (!is_dry) {
    BECK_ASSIGN(const auto admin, connect_with_controllers_file(arguments));
    BECK_TRY(client::add_voter(*admin, added->id, added->directory_id, endpoints));
  }
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) {
      write_node(json, added->id, added->directory_id);
      write_endpoints(json, texts_of(endpoints));
      json.key("dry_run").boolean(is_dry);
    });
  } else {
    output.line("{} controller {} with directory id {} and endpoints: {}",
                is_dry ? "DRY RUN of adding" : "Added", added->id, added->directory_id.to_string(),
                fmt::join(texts_of(endpoints), ", "));
  }
  return {};
}

Status remove_controller(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto number, arguments.number<int32_t>("controller-id", 0));
  const NodeId id(number.value_or(-1));
  const std::string text = arguments.value("controller-directory-id").value_or("");
  const auto directory_id = Uuid::parse(text);
  if (!directory_id) {
    return usage_error("'{}' is not a directory's id; 'describe --replication' shows them", text);
  }
  const bool is_dry = arguments.has("dry-run");
  if (!is_dry) {
    BECK_ASSIGN(const auto admin, connect_to_any_node(arguments));
    BECK_TRY(client::remove_voter(*admin, id, *directory_id));
  }
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) {
      write_node(json, id, *directory_id);
      json.key("dry_run").boolean(is_dry);
    });
  } else {
    // The two spaces are the script's.
    output.line("{}  KRaft controller {} with directory id {}",
                is_dry ? "DRY RUN of removing" : "Removed", id, directory_id->to_string());
  }
  return {};
}

Status check_metadata_quorum_flags(const Arguments& arguments) {
  if (arguments.action().empty()) {
    return usage_error("say what to do: describe, add-controller or remove-controller");
  }
  BECK_TRY(arguments.at_most_one_of({"bootstrap-server", "bootstrap-controller"}));
  BECK_TRY(arguments.at_most_one_of({"status", "replication"}));
  BECK_TRY(arguments.needs_one_of("describe", {"status", "replication"}));
  for (const char* flag : {"status", "replication"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"describe"}));
  }
  BECK_TRY(arguments.needs_one_of("human-readable", {"replication"}));
  BECK_TRY(arguments.needs_one_of("add-controller", {"command-config"}));
  for (const char* flag : {"controller-id", "controller-directory-id"}) {
    BECK_TRY(arguments.needs_one_of("remove-controller", {flag}));
    BECK_TRY(arguments.needs_one_of(flag, {"remove-controller"}));
  }
  return arguments.needs_one_of("dry-run", {"add-controller", "remove-controller"});
}

Status run_metadata_quorum(const Arguments& arguments, Output& output) {
  BECK_TRY(check_metadata_quorum_flags(arguments));
  if (arguments.has("describe")) {
    return describe(arguments, output);
  }
  return (arguments.has("add-controller") ? add_controller : remove_controller)(arguments, output);
}

} // namespace

Subcommand metadata_quorum_subcommand() {
  return {.name = "metadata-quorum",
          .script = "kafka-metadata-quorum",
          .summary = "Describe the KRaft controller quorum, and add and remove its voters.",
          .usage = {"describe --status", "describe --replication [--human-readable]",
                    "add-controller --command-config FILE [--dry-run]",
                    "remove-controller -i NODE -d ID [--dry-run]"},
          .examples = {{"See whether every node has caught up with the metadata log.",
                        "beck metadata-quorum describe --replication --human-readable"},
                       {"Make a running controller a voter.",
                        "beck metadata-quorum add-controller --command-config 4.properties"},
                       {"Remove controller 2 from the voters.",
                        "beck metadata-quorum remove-controller -i 2 -d 3Db5QLSqSZieL3rJBUUegA"}},
          .flag_groups = {actions_group(quorum_actions),
                          {"Describing", quorum_describe_flags},
                          {"Adding and removing voters", voter_change_flags},
                          connection_group(),
                          connection_group(only_bootstrap_controller_flag)},
          .run = run_metadata_quorum};
}

} // namespace beck::cmd
