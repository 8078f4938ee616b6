#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/destruction.h"
#include "cmd/cluster/transactions/actions.h"
#include "cmd/subcommands.h"

#include <algorithm>

namespace beck::cmd {
namespace transactions {
namespace {

constexpr Flag flags[] = {
    {.name = "list",
     .help = "Print the transactional ids. This is the default.",
     .is_action = true},
    {.name = "describe", .help = "Print the state of a transactional id.", .is_action = true},
    {.name = "describe-producers",
     .help = "Print the producers of a partition.",
     .is_action = true},
    {.name = "find-hanging",
     .help = "Print the open transactions that no coordinator is going to end.",
     .is_action = true},
    {.name = "abort", .help = "End a hanging transaction in one partition.", .is_action = true},
    {.name = "terminate",
     .help = "Fence a transactional id's producer, and abort its transaction.",
     .is_action = true},
    {.name = "forceTerminateTransaction", .help = "Kafka's name for that.", .is_action = true},
    {.name = "transactional-id", .value = "ID", .help = "The id to describe or terminate."},
    {.name = "transactionalId", .value = "ID", .help = "Kafka's name for the id to terminate."},
    {.name = "duration-filter",
     .value = "MS",
     .help = "List only ids whose last transaction began longer ago than this."},
    {.name = "transactional-id-pattern",
     .value = "REGEX",
     .help = "List only ids that match this as a whole."},
    {.name = "topic",
     .value = "TOPIC",
     .help = "The topic of the partition, or the one to search."},
    {.name = "partition", .letter = 'p', .value = "NUMBER", .help = "The partition."},
    {.name = "broker-id",
     .value = "NUMBER",
     .help = "Ask this broker's replicas instead of the leaders."},
    {.name = "max-transaction-timeout",
     .value = "MINUTES",
     .help = "A transaction hangs only if it has been silent for longer. The default is 15."},
    {.name = "start-offset", .value = "OFFSET", .help = "Where the transaction to abort begins."},
    {.name = "producer-id",
     .value = "NUMBER",
     .help = "Whose transaction to abort, on a broker before Kafka 3.0."},
    {.name = "producer-epoch", .value = "NUMBER", .help = "That producer's epoch."},
    {.name = "coordinator-epoch", .value = "NUMBER", .help = "That producer's coordinator epoch."},
    {.name = "show-version", .letter = 'v', .help = "The same as --version."},
    dry_run_flag,
    yes_flag,
    data_dir_flag,
    json_flag,
};

Status check_flags(const Arguments& arguments) {
  for (const std::string_view flag : {"duration-filter", "transactional-id-pattern"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"list"}));
  }
  for (const std::string_view flag : {"transactional-id", "transactionalId"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"describe", "terminate", "forceTerminateTransaction"}));
  }
  for (const std::string_view flag : {"topic", "partition"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"describe-producers", "find-hanging", "abort"}));
  }
  for (const std::string_view flag :
       {"start-offset", "producer-id", "producer-epoch", "coordinator-epoch"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"abort"}));
  }
  BECK_TRY(arguments.needs_one_of("dry-run", {"abort", "terminate", "forceTerminateTransaction"}));
  BECK_TRY(arguments.needs_one_of("broker-id", {"describe-producers", "find-hanging"}));
  return arguments.needs_one_of("max-transaction-timeout", {"find-hanging"});
}

Status run(const Arguments& given, Output& output) {
  if (given.has("show-version")) {
    output.line("beck {}", BECK_VERSION);
    return {};
  }
  Arguments arguments = given;
  if (arguments.action().empty()) {
    arguments.imply("list");
  }
  BECK_TRY(check_flags(arguments));
  constexpr std::pair<std::string_view, Status (*)(const Arguments&, Output&)> actions[] = {
      {"list", list},
      {"describe", describe},
      {"describe-producers", describe_producers},
      {"find-hanging", find_hanging},
      {"abort", abort},
      {"terminate", terminate},
      {"forceTerminateTransaction", terminate},
  };
  const auto* action =
      std::ranges::find_if(actions, [&](const auto& each) { return arguments.has(each.first); });
  return run_online_or_offline(action->second, arguments, output,
                               {{"abort", "terminate", "forceTerminateTransaction"}});
}

} // namespace

Result<std::optional<std::string>> subject_of(const Arguments& arguments, Arguments::Names naming) {
  std::vector<std::string> names = arguments.operands();
  for (const std::string_view flag : naming) {
    std::ranges::copy(arguments.values(flag), std::back_inserter(names));
  }
  if (names.size() > 1) {
    return usage_error("{} takes one name, not '{}' and '{}'", arguments.action(), names[0],
                       names[1]);
  }
  return names.empty() ? std::nullopt : std::optional(names[0]);
}

} // namespace transactions

Subcommand transactions_subcommand() {
  using transactions::flags;
  return {.name = "transactions",
          .script = "kafka-transactions",
          .summary = "List and describe transactions, and end those that hang.",
          .usage = {"[list] [--transactional-id-pattern REGEX] [--duration-filter MS]",
                    "describe ID", "terminate ID", "describe-producers TOPIC -p NUMBER",
                    "find-hanging [TOPIC] [-p NUMBER] [--broker-id NUMBER]",
                    "abort TOPIC -p NUMBER --start-offset OFFSET"},
          .flags = with_client_flags({std::begin(flags), std::end(flags)}),
          .max_operands = 1,
          .run = transactions::run};
}

} // namespace beck::cmd
