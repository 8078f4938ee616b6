#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/destruction.h"
#include "cmd/cluster/transactions/actions.h"
#include "cmd/subcommands.h"

#include <algorithm>

namespace beck::cmd {
namespace transactions {
namespace {

constexpr Flag actions[] = {
    {.name = "list",
     .help = "Print the transactional ids. This is the default action.",
     .is_action = true},
    {.name = "describe",
     .help = "Print the state of one transactional id's transaction.",
     .is_action = true},
    {.name = "describe-producers",
     .help = "Print the active producers of a partition.",
     .is_action = true},
    {.name = "find-hanging",
     .help = "Find hanging transactions: open transactions that no coordinator is going to end.",
     .is_action = true},
    {.name = "abort", .help = "Abort a hanging transaction in one partition.", .is_action = true},
    {.name = "terminate",
     .help = "Fence the producer of a transactional id, and abort its open transaction.",
     .is_action = true},
};

constexpr Flag id_flags[] = {
    {.name = "transactional-id",
     .value = "ID",
     .help = "The transactional id to describe or terminate. It can also be given as an argument."},
    {.name = "duration-filter",
     .value = "MS",
     .help = "List only the transactional ids whose last transaction began more than MS "
             "milliseconds ago."},
    {.name = "transactional-id-pattern",
     .value = "REGEX",
     .help = "List only the transactional ids that match this regular expression as a whole."},
};

constexpr Flag partition_flags[] = {
    {.name = "topic",
     .value = "TOPIC",
     .help = "The topic for describe-producers, find-hanging or abort. It can also be given as an "
             "argument."},
    {.name = "partition",
     .letter = 'p',
     .value = "NUMBER",
     .help = "The partition for describe-producers, find-hanging or abort."},
    {.name = "broker-id",
     .value = "NUMBER",
     .help = "With describe-producers or find-hanging, ask this broker's replicas instead of the "
             "partitions' leaders."},
    {.name = "max-transaction-timeout",
     .value = "MINUTES",
     .help = "With find-hanging, report only transactions that have been idle for more than this "
             "many minutes. The default is 15."},
};

constexpr Flag abort_flags[] = {
    {.name = "start-offset",
     .value = "OFFSET",
     .help = "The first offset of the transaction to abort, as find-hanging prints it."},
    {.name = "producer-id",
     .value = "NUMBER",
     .help = "The producer id of the transaction to abort, in place of --start-offset, for brokers "
             "before Kafka 3.0."},
    {.name = "producer-epoch",
     .value = "NUMBER",
     .help = "With --producer-id, the producer epoch of the transaction to abort."},
    {.name = "coordinator-epoch",
     .value = "NUMBER",
     .help = "With --producer-id, the coordinator epoch of the transaction to abort."},
    dry_run_flag,
    yes_flag,
};

constexpr Flag offline_flags[] = {
    data_dir_flag,
};

constexpr Flag old_flags[] = {
    {.name = "forceTerminateTransaction",
     .help = "Kafka's name for the action terminate.",
     .is_action = true},
    {.name = "transactionalId",
     .value = "ID",
     .help = "Kafka's name for --transactional-id with forceTerminateTransaction."},
    {.name = "show-version", .letter = 'v', .help = "Print beck's version, as --version does."},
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
  using namespace transactions;
  return {.name = "transactions",
          .script = "kafka-transactions",
          .summary = "List and describe transactions, and abort hanging transactions.",
          .usage = {"[list] [--transactional-id-pattern REGEX] [--duration-filter MS]",
                    "describe ID", "terminate ID", "describe-producers TOPIC -p NUMBER",
                    "find-hanging [TOPIC] [-p NUMBER] [--broker-id NUMBER]",
                    "abort TOPIC -p NUMBER --start-offset OFFSET"},
          .examples = {{"Show the state of a transaction.", "beck transactions describe import-1"},
                       {"Find the hanging transactions in a broker's files.",
                        "beck transactions find-hanging --data-dir /var/lib/kafka"},
                       {"Abort a hanging transaction.",
                        "beck transactions abort orders -p 0 --start-offset 1207"}},
          .flag_groups = {actions_group(actions),
                          {"Which transactional ids", id_flags},
                          {"Which partitions", partition_flags},
                          {"Aborting", abort_flags},
                          json_output_group(),
                          connection_group(),
                          connection_group(offline_flags),
                          old_spellings_group(old_flags)},
          .max_operands = 1,
          .run = transactions::run};
}

} // namespace beck::cmd
