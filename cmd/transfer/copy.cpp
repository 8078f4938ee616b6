#include "base/clock.h"
#include "client/setting_names.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/decode_flags.h"
#include "cmd/cli/registry_flags.h"
#include "cmd/cli/search_flags.h"
#include "cmd/cli/time_flag.h"
#include "cmd/subcommands.h"
#include "cmd/transfer/transfer_flags.h"
#include "registry/client/http_registry.h"

namespace beck::cmd {
namespace {

constexpr Flag copy_source_flags[] = {
    include_topics_flag,
    {.name = "since",
     .value = "TIME",
     .help = "Start at the first record whose timestamp is TIME or later. TIME is epoch "
             "milliseconds, ISO 8601, or an age such as 15m."},
    {.name = "until",
     .value = "TIME",
     .help = "Stop before the first record whose timestamp is TIME or later, or when the clock "
             "reaches TIME."},
    {.name = "follow",
     .help = "Keep copying new records, new partitions and new topics that match, until a signal "
             "comes. By default the copy ends with the records that were there at its start."},
    {.name = "groups",
     .help = "Put each consumer group of the source at the same record in the destination."},
    data_dir_flag,
    registry_flag,
};

constexpr Flag copy_destination_flags[] = {
    {.name = "to",
     .value = "HOST:PORT",
     .help = "The cluster to copy into. It gets none of the source's settings. The default is the "
             "source's own cluster."},
    {.name = "to-profile",
     .value = "PROFILE",
     .help = "Copy into this cluster from 'beck profiles', with its login and its registry."},
    {.name = "to-config",
     .value = "FILE",
     .help = "Read the destination's client settings, such as those for TLS and SASL, from this "
             ".properties file."},
    {.name = "to-property",
     .value = "KEY=VALUE",
     .help = "Set one client setting for the destination, such as compression.type=zstd.",
     .repeats = true},
    {.name = "to-registry",
     .value = "URL",
     .help = "The destination's Schema Registry. The records' schemas are registered there, and "
             "their ids rewritten."},
};

constexpr Flag copy_change_flags[] = {
    {.name = "exec",
     .value = "FILTER",
     .help = "Send the records as JSON Lines through FILTER, run with 'sh -c', and write the "
             "records that it prints. They are committed only if it exits with 0. It is started "
             "anew for every few megabytes."},
    {.name = "to-origin",
     .help = "Send each record of a dead-letter topic back to the topic and partition that its "
             "headers name, as beck's workers and Spring Kafka write them."},
    {.name = "skip-invalid",
     .help =
         "With --to-origin, pass over a record whose origin is unknown or gone, and exit with 1 "
         "at the end."},
};

Result<pipeline::CopyOptions> options_of_copy(const Arguments& arguments) {
  const auto& operands = arguments.operands();
  if (operands.empty() != arguments.has("include")) {
    return usage_error("name either a topic, as in 'beck copy orders --to other:9092', or "
                       "--include PATTERN");
  }
  BECK_TRY(arguments.excludes("groups", {"exec", "to-origin"}));
  BECK_TRY(arguments.excludes("to-origin", {"exec", "follow", "rename", "prefix", "config"}));
  BECK_TRY(arguments.excludes("follow", {"data-dir"}));
  BECK_TRY(arguments.needs_one_of("skip-invalid", {"to-origin"}));
  BECK_ASSIGN(pipeline::CopyOptions options,
              copy_options_from(arguments,
                                {operands.begin(), operands.begin() + (operands.empty() ? 0 : 1)}));
  if (operands.size() > 1) {
    if (arguments.has_any({"to-origin", "rename", "prefix"})) {
      return usage_error("a new name cannot be used with --to-origin, --rename or --prefix");
    }
    options.new_names[operands[0]] = operands[1];
  }
  BECK_ASSIGN(options.since_ms, time_flag(arguments, "since", wall_clock_ms()));
  options.since_text = arguments.value("since").value_or("");
  if (options.until_ms && options.since_ms > options.until_ms) {
    return usage_error("--since {} is later than --until {}", options.since_text,
                       *arguments.value("until"));
  }
  options.follows = arguments.has("follow");
  options.places_groups = arguments.has("groups");
  options.goes_to_origin = arguments.has("to-origin");
  options.skips_invalid = arguments.has("skip-invalid");
  options.filter = arguments.value("exec").value_or("");
  options.filter_variables = profile_variables(arguments);
  if (arguments.has("exec") && trim(options.filter).empty()) {
    return usage_error("--exec has an empty command");
  }
  BECK_TRY(read_manifests(arguments.values("data-dir"), options));
  return options;
}

/// `source` has the source's settings, which hold for the destination too unless a flag names
/// another.
Result<ConnectedDestination> connect_destination(const Arguments& arguments, Properties source) {
  const bool is_elsewhere = arguments.has_any({"to", "to-profile", "to-config"});
  Arguments flags = arguments.renamed({{"to", "bootstrap-server"},
                                       {"to-profile", "profile"},
                                       {"to-config", "command-config"},
                                       {"to-property", "command-property"},
                                       {"to-registry", "registry"}});
  BECK_ASSIGN(Properties settings, flags.properties("command-property"));
  if (is_elsewhere || arguments.local_cluster) {
    BECK_ASSIGN(settings,
                client_properties(flags, arguments.local_cluster ? SettingUse::cluster
                                                                 : SettingUse::second_cluster));
  } else if (settings.contains("bootstrap.servers")) {
    return usage_error("name the destination with --to, which gives it none of the source's login");
  } else {
    if (const auto url = flags.value("registry")) {
      extract_properties(source, registry::is_registry_setting);
      settings[registry::url_setting] = *url;
    }
    settings.merge(source);
  }
  auto connected = ConnectedDestination::from(flags, std::move(settings));
  return connected ? std::move(connected) : connected.error().within("the destination");
}

Status copy_topics(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(pipeline::CopyOptions options, options_of_copy(arguments));
  BECK_ASSIGN(const Properties properties, client_properties(arguments));
  Properties for_registry = properties;
  BECK_ASSIGN(const Search search, Search::from(arguments, registry_from(arguments, for_registry)));
  search.decoder().require_registry();
  options.selector = search.selector();
  options.search_text = search_text(arguments);
  BECK_ASSIGN(ConnectedSource source, ConnectedSource::from(arguments, properties));
  BECK_ASSIGN(ConnectedDestination destination, connect_destination(arguments, properties));
  return search.conclude(run_copy(arguments, output, source, destination, options, "copied"),
                         output);
}

} // namespace

Subcommand copy_subcommand() {
  return {.name = "copy",
          .summary = "Copy topics within a cluster or to another, exactly once.",
          .usage = {"TOPIC [NEW-NAME] [--to HOST:PORT | --to-profile PROFILE] [FLAG]...",
                    "--include PATTERN --to HOST:PORT [--groups] [--follow] [FLAG]...",
                    "TOPIC NEW-NAME --exec FILTER [FLAG]...",
                    "DEAD-LETTER-TOPIC --to-origin [FLAG]..."},
          .examples = {{"Copy a topic to another cluster. After a failure, run it again.",
                        "beck copy orders --to other:9092"},
                       {"Keep a new cluster up to date, with the consumer groups' places.",
                        "beck copy --include '.*' --to new:9092 --groups --follow"},
                       {"Make a topic of the records that a filter keeps.",
                        R"(beck copy orders eu-orders --exec "jq -c 'select(.key == \"eu\")'")"},
                       {"Send dead letters back to where they came from.",
                        "beck copy orders-dead --to-origin"}},
          .flag_groups = {{"What to copy", copy_source_flags},
                          search_group(),
                          search_formats_group(),
                          {"The destination", copy_destination_flags},
                          destination_topics_group(),
                          {"Changing the records", copy_change_flags},
                          transfer_output_group(),
                          connection_group()},
          .max_operands = 2,
          .run = [](const Arguments& arguments, Output& output) {
            if (arguments.has("data-dir") && arguments.has_any({"bootstrap-server", "profile"})) {
              return Status(
                  usage_error("with --data-dir, name the destination with --to or --to-profile"));
            }
            return arguments.has("data-dir") ? run_offline(copy_topics, arguments, output,
                                                           arguments.values("data-dir"), true)
                                             : copy_topics(arguments, output);
          }};
}

} // namespace beck::cmd
