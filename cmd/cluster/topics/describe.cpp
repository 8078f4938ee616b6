#include "base/java_printing.h"
#include "client/admin/configs.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cli/fitted_table.h"
#include "cmd/cli/table.h"
#include "cmd/cluster/topics/actions.h"

namespace beck::cmd::topics {
namespace {

using client::PartitionDescription;
using client::Reassignment;
using client::Replicas;
using Reassignments = std::map<TopicPartition, Reassignment>;

constexpr int32_t default_page_size = 2000;

std::string joined(const std::optional<Replicas>& replicas) {
  return replicas ? fmt::format("{}", fmt::join(*replicas, ",")) : "N/A";
}

/// For a cell of a table.
std::string replica_cell(const std::optional<Replicas>& replicas) {
  return replicas && !replicas->empty() ? joined(replicas) : "-";
}

std::string leader_text(const PartitionDescription& partition) {
  return partition.leader.is_set() ? std::to_string(partition.leader.value) : "none";
}

void write_replicas(JsonWriter& json, std::string_view key, const Replicas& replicas) {
  json.key(key).begin_array();
  for (const NodeId replica : replicas) {
    json.number(replica.value);
  }
  json.end_array();
}

/// One topic, and what the flags choose to show of it.
class TopicReport {
public:
  TopicReport(const Arguments& arguments, const client::TopicDescription& topic,
              const client::Config& config, const Reassignments& reassignments)
      : arguments_(arguments), topic_(topic), config_(config), reassignments_(reassignments) {}

  void print_text(Output& output) const {
    if (shows_summary()) {
      print_summary(output);
    }
    for (const PartitionDescription* partition : chosen_partitions()) {
      print_partition(output, *partition);
    }
  }

  bool is_empty() const { return !shows_summary() && chosen_partitions().empty(); }

  std::string fitted(size_t width) const {
    Fields summary = {{"Topic", topic_.name}};
    Fields settings;
    if (shows_summary()) {
      summary.emplace_back("Partitions", std::to_string(topic_.partitions.size()));
      summary.emplace_back("Replication factor", std::to_string(replication_factor()));
      if (topic_.id.is_set()) {
        summary.emplace_back("Id", topic_.id.to_string());
      }
      if (!overrides().empty()) {
        settings.emplace_back("Configs", overrides_text(", "));
      }
    }
    return fit_fields(summary, width) + fit_fields(settings, width) + fitted_partitions(width);
  }

  void print_json(Output& output) const {
    const auto partitions = chosen_partitions();
    output.json_line([&](JsonWriter& json) {
      json.key("topic").string(topic_.name).key("id").string(topic_.id.to_string());
      json.key("internal").boolean(topic_.is_internal);
      json.key("partition_count").number(std::ssize(topic_.partitions));
      json.key("replication_factor").number(replication_factor());
      json.key("configs").begin_object();
      for (const client::ConfigEntry* entry : overrides()) {
        entry->value ? json.key(entry->name).string(*entry->value) : json.key(entry->name).null();
      }
      json.end_object().key("partitions").begin_array();
      for (const PartitionDescription* partition : partitions) {
        write_partition(json, *partition);
      }
      json.end_array();
    });
  }

private:
  bool wants_only_troubled() const {
    return arguments_.has_any({"under-replicated-partitions", "unavailable-partitions",
                               "under-min-isr-partitions", "at-min-isr-partitions"});
  }

  bool shows_summary() const {
    return arguments_.has("topics-with-overrides") ? !overrides().empty() : !wants_only_troubled();
  }

  /// In the order in which Kafka's script prints them.
  std::vector<const client::ConfigEntry*> overrides() const {
    std::vector<std::string_view> names;
    for (const client::ConfigEntry& entry : config_) {
      names.push_back(entry.name);
    }
    std::vector<const client::ConfigEntry*> entries;
    for (const size_t index : java_hash_map_order(names)) {
      if (config_[index].source != protocol::config_source::built_in) {
        entries.push_back(&config_[index]);
      }
    }
    return entries;
  }

  const Reassignment* reassignment_of(const PartitionDescription& partition) const {
    const auto found = reassignments_.find({topic_.name, partition.index});
    return found == reassignments_.end() ? nullptr : &found->second;
  }

  /// Replicas that a reassignment is still filling do not count.
  int64_t replication_factor(const PartitionDescription& partition) const {
    const Reassignment* moving = reassignment_of(partition);
    const bool is_under_way = moving != nullptr && moving->replicas == partition.replicas;
    return std::ssize(partition.replicas) - (is_under_way ? std::ssize(moving->adding) : 0);
  }

  int64_t replication_factor() const {
    return topic_.partitions.empty() ? 0 : replication_factor(topic_.partitions.front());
  }

  bool is_troubled(const PartitionDescription& partition) const {
    const std::string text = client::value_in(config_, "min.insync.replicas");
    const int64_t least = parse_number<int64_t>(text).value_or(1);
    const int64_t in_sync = std::ssize(partition.in_sync_replicas);
    const bool is_down = !partition.leader.is_set();
    return (in_sync < replication_factor(partition) &&
            arguments_.has("under-replicated-partitions")) ||
           (is_down && arguments_.has("unavailable-partitions")) ||
           ((is_down || in_sync < least) && arguments_.has("under-min-isr-partitions")) ||
           (in_sync == least && arguments_.has("at-min-isr-partitions"));
  }

  std::vector<const PartitionDescription*> chosen_partitions() const {
    const bool wants_all = !wants_only_troubled() && !arguments_.has("topics-with-overrides");
    std::vector<const PartitionDescription*> chosen;
    for (const PartitionDescription& partition : topic_.partitions) {
      if (wants_all || is_troubled(partition)) {
        chosen.push_back(&partition);
      }
    }
    return chosen;
  }

  void print_summary(Output& output) const {
    output.print("Topic: {}", topic_.name);
    if (topic_.id.is_set()) {
      output.print("\tTopicId: {}", topic_.id.to_string());
    }
    output.line("\tPartitionCount: {}\tReplicationFactor: {}\tConfigs: {}",
                topic_.partitions.size(), replication_factor(), overrides_text(","));
  }

  std::string overrides_text(std::string_view separator) const {
    std::vector<std::string> settings;
    for (const client::ConfigEntry* entry : overrides()) {
      settings.push_back(fmt::format("{}={}", entry->name, entry->value.value_or("null")));
    }
    return fmt::to_string(fmt::join(settings, separator));
  }

  /// The columns about reassignments and eligible leaders are there only if a partition has some.
  std::string fitted_partitions(size_t width) const {
    const auto partitions = chosen_partitions();
    const bool moves = std::ranges::any_of(
        partitions, [&](const auto* partition) { return reassignment_of(*partition) != nullptr; });
    const bool has_eligible = std::ranges::any_of(partitions, [](const auto* partition) {
      return replica_cell(partition->eligible_leaders) != "-" ||
             replica_cell(partition->last_known_eligible_leaders) != "-";
    });
    Table table({{"PARTITION"},
                 {"LEADER"},
                 {"REPLICAS"},
                 {"ISR"},
                 {.title = "ADDING", .is_shown = moves},
                 {.title = "REMOVING", .is_shown = moves},
                 {.title = "ELR", .is_shown = has_eligible},
                 {.title = "LAST-KNOWN-ELR", .is_shown = has_eligible}});
    const Reassignment at_rest;
    for (const PartitionDescription* partition : partitions) {
      const Reassignment* found = reassignment_of(*partition);
      const Reassignment& moving = found != nullptr ? *found : at_rest;
      table.add_row({std::to_string(partition->index), leader_text(*partition),
                     replica_cell(partition->replicas), replica_cell(partition->in_sync_replicas),
                     replica_cell(moving.adding), replica_cell(moving.removing),
                     replica_cell(partition->eligible_leaders),
                     replica_cell(partition->last_known_eligible_leaders)});
    }
    return partitions.empty() ? "" : table.fitted(width);
  }

  void print_partition(Output& output, const PartitionDescription& partition) const {
    output.print("\tTopic: {}\tPartition: {}\tLeader: {}\tReplicas: {}\tIsr: {}", topic_.name,
                 partition.index, leader_text(partition), joined(partition.replicas),
                 joined(partition.in_sync_replicas));
    if (const Reassignment* moving = reassignment_of(partition)) {
      output.print("\tAdding Replicas: {}\tRemoving Replicas: {}", joined(moving->adding),
                   joined(moving->removing));
    }
    output.line("\tElr: {}\tLastKnownElr: {}", joined(partition.eligible_leaders),
                joined(partition.last_known_eligible_leaders));
  }

  void write_partition(JsonWriter& json, const PartitionDescription& partition) const {
    json.begin_object().key("partition").number(partition.index).key("leader");
    partition.leader.is_set() ? json.number(partition.leader.value) : json.null();
    write_replicas(json, "replicas", partition.replicas);
    write_replicas(json, "isr", partition.in_sync_replicas);
    if (const Reassignment* moving = reassignment_of(partition)) {
      write_replicas(json, "adding_replicas", moving->adding);
      write_replicas(json, "removing_replicas", moving->removing);
    }
    if (partition.eligible_leaders && partition.last_known_eligible_leaders) {
      write_replicas(json, "elr", *partition.eligible_leaders);
      write_replicas(json, "last_known_elr", *partition.last_known_eligible_leaders);
    }
    json.end_object();
  }

  const Arguments& arguments_;
  const client::TopicDescription& topic_;
  const client::Config& config_;
  const Reassignments& reassignments_;
};

void print_reports(const std::vector<TopicReport>& reports, bool as_json, Output& output) {
  std::string_view gap;
  for (const TopicReport& report : reports) {
    if (report.is_empty()) {
      continue;
    }
    if (as_json) {
      report.print_json(output);
    } else if (const auto width = output.window_width()) {
      output.write(std::exchange(gap, "\n"));
      output.write(report.fitted(*width));
    } else {
      report.print_text(output);
    }
  }
}

std::set<std::string> names_of(const client::Topics& topics) {
  std::set<std::string> names;
  for (const auto& [name, topic] : topics) {
    names.insert(name);
  }
  return names;
}

/// Unset if the flag is absent or all zeros.
Result<Uuid> read_topic_id(const Arguments& arguments) {
  const auto text = arguments.value("topic-id");
  const auto id = text ? Uuid::parse(*text) : Uuid();
  if (!id) {
    return usage_error("--topic-id takes 22 characters of base64, not '{}'", *text);
  }
  return *id;
}

Result<client::Topics> find_by_id(client::Admin& admin, const Arguments& arguments, Uuid id) {
  constexpr protocol::Version has_ids_since = 10;
  BECK_TRY(admin.check_serves(protocol::MetadataRequest::schema, has_ids_since));
  BECK_ASSIGN(client::Topics topics, client::list_topics(admin));
  const bool takes_internal = !arguments.has("exclude-internal");
  std::erase_if(topics, [&](const auto& named) {
    return named.second.id != id || (named.second.is_internal && !takes_internal);
  });
  if (topics.empty() && !arguments.has("if-exists")) {
    return failure("no topic has the id {}", id.to_string());
  }
  return topics;
}

} // namespace

Status describe(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const Uuid id, read_topic_id(arguments));
  BECK_ASSIGN(const auto page_size,
              arguments.number<int32_t>("partition-size-limit-per-response", 1));
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  Failures failures(output);
  client::Topics topics;
  if (id.is_set()) {
    BECK_ASSIGN(topics, find_by_id(*admin, arguments, id));
  } else {
    BECK_ASSIGN(topics, select_topics(*admin, arguments, failures));
    BECK_ASSIGN(topics, client::describe_topics(*admin, names_of(topics),
                                                page_size.value_or(default_page_size)));
  }
  BECK_ASSIGN(const auto configs, client::describe_topic_configs(*admin, names_of(topics)));
  const auto listed =
      topics.empty() ? Reassignments() : client::list_reassignments_promptly(*admin);
  const Reassignments reassignments = listed ? *listed : Reassignments();
  std::vector<TopicReport> reports;
  for (const auto& [name, topic] : topics) {
    // A topic without settings has just been deleted.
    if (const auto config = configs.find(name); config != configs.end()) {
      reports.emplace_back(arguments, topic, config->second, reassignments);
    }
  }
  print_reports(reports, arguments.has("json"), output);
  // As in Kafka's script, a user needs no right on the cluster to describe a topic, and a
  // broker before Kafka 2.4 shows a moving partition with its old and its new replicas.
  if (!listed && listed.code() != ErrorCode::cluster_authorization_failed &&
      listed.code() != ErrorCode::unsupported_version) {
    failures.add(failure("reassignments are not shown, and leaders and in-sync replicas may be out "
                         "of date: no active controller answered ({}); 'beck metadata-quorum "
                         "describe --status' shows whether there is a quorum",
                         listed.error().message));
  }
  return failures.status();
}

} // namespace beck::cmd::topics
