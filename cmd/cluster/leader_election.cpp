#include "base/readable.h"
#include "client/admin/leaders.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/destruction.h"
#include "cmd/cluster/partition_files.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace {

using Partitions = std::optional<std::set<TopicPartition>>;

constexpr Flag election_flags[] = {
    {.name = "election-type",
     .value = "preferred|unclean",
     .help = "The kind of election, which is required. preferred makes each partition's first "
             "replica its leader, if that replica is in sync. unclean makes any live replica the "
             "leader of a partition that has none, and loses the records which that replica lacks.",
     .choices = "preferred,unclean"},
    dry_run_flag,
    yes_flag,
};

constexpr Flag election_partition_flags[] = {
    {.name = "all-topic-partitions",
     .help = "Hold the election in every partition that needs one."},
    {.name = "topic",
     .value = "TOPIC",
     .help = "Hold the election in one partition of this topic. Needs --partition."},
    {.name = "partition",
     .letter = 'p',
     .value = "N",
     .help = "Hold the election in this partition of --topic."},
    {.name = "path-to-json-file",
     .value = "FILE",
     .help = "Hold the election in the partitions that a JSON file lists: {\"partitions\": "
             "[{\"topic\": \"orders\", \"partition\": 0}]}."},
};

constexpr Flag old_election_flags[] = {
    {.name = "admin.config", .value = "FILE", .replaced_by = "command-config"},
};

/// Nothing stands for all.
Result<Partitions> read_partitions(const Arguments& arguments) {
  const Arguments::Names choices = {"all-topic-partitions", "topic", "path-to-json-file"};
  BECK_TRY(arguments.needs_one_of("election-type", choices));
  BECK_TRY(arguments.at_most_one_of(choices));
  BECK_TRY(arguments.needs_one_of("topic", {"partition"}));
  BECK_TRY(arguments.needs_one_of("partition", {"topic"}));
  if (const auto path = arguments.value("path-to-json-file")) {
    BECK_ASSIGN(auto partitions, read_partitions_file(*path));
    return partitions;
  }
  BECK_ASSIGN(const auto index, arguments.number<int32_t>("partition", 0));
  if (index) {
    return std::set<TopicPartition>{{arguments.value("topic").value_or(""), *index}};
  }
  return std::nullopt;
}

/// The script names an error by its Java class.
std::string class_of(ErrorCode code) {
  std::string name = "org.apache.kafka.common.errors.";
  const std::string words = error_name(code);
  for (const std::string_view word : split(words, '_')) {
    name += word.front() + to_lower(word.substr(1));
  }
  return name.ends_with("Exception") ? name : name + "Exception";
}

bool has_failed(const Status& outcome) {
  return !outcome && outcome.code() != ErrorCode::election_not_needed;
}

void print_text(const std::string& type, const client::PartitionOutcomes& outcomes,
                Output& output) {
  std::map<ErrorCode, std::vector<TopicPartition>> by_code;
  for (const auto& [partition, outcome] : outcomes) {
    by_code[outcome.code()].push_back(partition);
  }
  if (const auto& elected = by_code[ErrorCode::none]; !elected.empty()) {
    output.line("Successfully completed leader election ({}) for partitions {}", type,
                fmt::join(elected, ", "));
  }
  if (const auto& unchanged = by_code[ErrorCode::election_not_needed]; !unchanged.empty()) {
    output.line("Valid replica already elected for partitions {}", fmt::join(unchanged, ", "));
  }
  for (const auto& [partition, outcome] : outcomes) {
    if (has_failed(outcome)) {
      output.line("Error completing leader election ({}) for partition: {}: {}: {}", type,
                  partition, class_of(outcome.code()), outcome.error().message);
    }
  }
}

void print_json(const TopicPartition& name, const Status& outcome, Output& output) {
  output.json_line([&](JsonWriter& json) {
    json.key("topic").string(name.topic).key("partition").number(name.partition);
    json.key("elected").boolean(static_cast<bool>(outcome)).key("error");
    has_failed(outcome) ? json.string(error_name(outcome.code())) : json.null();
  });
}

Loss loss_of(const TopicPartition& name) {
  return {fmt::format("any records of {} that its new leader lacks", name), {"give up", "gave up"}};
}

/// Only a partition without a leader has an unclean election.
Result<Losses> losses_of_unclean_election(client::Admin& admin, const Partitions& partitions) {
  BECK_ASSIGN(const client::Topics topics, client::list_topics(admin));
  Losses losses;
  for (const TopicPartition& name : partitions.value_or(client::partitions_of(topics))) {
    if (client::leader_of(name, topics).code() == ErrorCode::leader_not_available) {
      losses.push_back(loss_of(name));
    }
  }
  return losses;
}

Status run_leader_election(const Arguments& arguments, Output& output) {
  const std::string type = to_upper(arguments.value("election-type").value_or(""));
  if (type != "PREFERRED" && type != "UNCLEAN") {
    return usage_error("give --election-type preferred or --election-type unclean");
  }
  const auto election = type == "UNCLEAN" ? client::Election::unclean : client::Election::preferred;
  BECK_ASSIGN(const Partitions partitions, read_partitions(arguments));
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  BECK_ASSIGN(const auto destruction, Destruction::begin(*admin, arguments, output));
  const bool is_unclean = election == client::Election::unclean;
  Losses losses;
  if (is_unclean && destruction.has_preview()) {
    BECK_ASSIGN(losses, losses_of_unclean_election(*admin, partitions));
  }
  BECK_ASSIGN(const bool goes_ahead, destruction.confirm(losses));
  if (!goes_ahead) {
    return {};
  }
  BECK_ASSIGN(const auto outcomes, client::elect_leaders(*admin, election, partitions));
  int64_t failed = 0;
  for (const auto& [partition, outcome] : outcomes) {
    failed += has_failed(outcome) ? 1 : 0;
    if (is_unclean && outcome) {
      destruction.report(loss_of(partition));
    }
    if (arguments.has("json")) {
      print_json(partition, outcome, output);
    }
  }
  if (!arguments.has("json")) {
    print_text(type, outcomes, output);
  }
  return failed == 0 ? Status()
                     : failure("the election failed for {}", counted(failed, "partition"));
}

} // namespace

Subcommand leader_election_subcommand() {
  return {
      .name = "leader-election",
      .script = "kafka-leader-election",
      .summary = "Hold a preferred or an unclean leader election for partitions.",
      .usage = {"--election-type preferred --all-topic-partitions",
                "--election-type unclean --topic TOPIC --partition N"},
      .examples = {{"Rebalance leadership after brokers have restarted.",
                    "beck leader-election --election-type preferred --all-topic-partitions"},
                   {"Bring an offline partition back, at the risk of losing records.",
                    "beck leader-election --election-type unclean --topic orders --partition 2"}},
      .flag_groups = {{"The election", election_flags},
                      {"Which partitions", election_partition_flags},
                      json_output_group(),
                      connection_group(),
                      old_spellings_group(old_election_flags)},
      .run = run_leader_election};
}

} // namespace beck::cmd
