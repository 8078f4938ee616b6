#include "cmd/cluster/releases.h"
#include "cmd/subcommands.h"
#include "config/settings_file.h"
#include "inspect/formatting.h"
#include "inspect/initial_credential.h"
#include "storage/meta_properties.h"

namespace beck::cmd {
namespace {

using inspect::FormatPlan;

constexpr Flag storage_actions[] = {
    {.name = "format",
     .help = "Format the log and metadata directories that the --config file names.",
     .is_action = true},
    {.name = "info",
     .help = "Print the cluster id and node id of the directories that the --config file names, "
             "and any problems with them.",
     .is_action = true},
    {.name = "random-uuid",
     .help = "Print a new random UUID, for use as a cluster id or a directory id.",
     .is_action = true},
    version_mapping_flag,
    feature_dependencies_flag,
};

constexpr Flag storage_format_flags[] = {
    {.name = "config",
     .letter = 'c',
     .value = "FILE",
     .help =
         "The node's configuration file, such as server.properties. Required by format and info."},
    {.name = "cluster-id",
     .letter = 't',
     .value = "ID",
     .help = "The cluster id, which must be equal on every node. Required by format; random-uuid "
             "makes one."},
    {.name = "ignore-formatted",
     .letter = 'g',
     .help = "Skip directories that are already formatted, instead of failing."},
    {.name = "release-version",
     .letter = 'r',
     .value = "RELEASE",
     .help = "Use the feature levels of this Kafka release, such as 4.0 or 4.0-IV1. The default is "
             "the newest release."},
    {.name = "feature",
     .letter = 'f',
     .value = "NAME=LEVEL",
     .help = "Set one feature's level, overriding the level of --release-version.",
     .repeats = true},
    {.name = "add-scram",
     .letter = 'S',
     .value = "CREDENTIAL",
     .help = "Create a SCRAM user in a new cluster: SCRAM-SHA-256=[name=NAME,password=SECRET], or "
             "likewise SCRAM-SHA-512. The brackets may also hold iterations, salt, and "
             "saltedpassword in place of password; salt and saltedpassword are base64.",
     .repeats = true},
};

constexpr Flag storage_quorum_flags[] = {
    {.name = "standalone",
     .letter = 's',
     .help = "Start a new KRaft quorum with this controller as its only voter."},
    {.name = "initial-controllers",
     .letter = 'I',
     .value = "ID@HOST:PORT:DIRECTORY-ID,...",
     .help = "Start a new KRaft quorum with these voters. Give every one of the controllers the "
             "same list."},
    {.name = "no-initial-controllers",
     .letter = 'N',
     .help = "Format a node that will join an existing KRaft quorum."},
};

constexpr Flag storage_output_flags[] = {
    json_flag,
};

Result<inspect::FormatChoices> read_choices(const Arguments& arguments) {
  BECK_TRY(arguments.needs_one_of("format", {"cluster-id"}));
  BECK_TRY(
      arguments.at_most_one_of({"standalone", "initial-controllers", "no-initial-controllers"}));
  inspect::FormatChoices choices{.cluster_id = arguments.value("cluster-id").value_or(""),
                                 .is_standalone = arguments.has("standalone"),
                                 .joins_later = arguments.has("no-initial-controllers")};
  BECK_ASSIGN(choices.features, read_feature_levels(arguments));
  if (arguments.has("release-version")) {
    BECK_ASSIGN(const int16_t release, read_release(arguments, "release-version"));
    if (!choices.features.emplace(metadata::metadata_version_feature, release).second) {
      return usage_error("--release-version and --feature both give metadata.version");
    }
  }
  if (const auto text = arguments.value("initial-controllers")) {
    const auto voters = inspect::parse_initial_voters(*text);
    if (!voters) {
      return usage_error("--initial-controllers: {}", voters.error().message);
    }
    choices.voters = *voters;
  }
  for (const std::string& text : arguments.values("add-scram")) {
    const auto credential = inspect::parse_initial_credential(text);
    if (!credential) {
      return usage_error("--add-scram number {}: {}", choices.credentials.size() + 1,
                         credential.error().message);
    }
    choices.credentials.push_back(*credential);
  }
  return choices;
}

std::string_view kind_of(const FormatPlan& plan, const std::string& directory) {
  if (directory != plan.directories.metadata) {
    return "data";
  }
  if (plan.voters.empty()) {
    return "metadata";
  }
  return plan.voters.contains(plan.node_id) ? "dynamic metadata voter" : "dynamic metadata";
}

void print_bootstrap(const FormatPlan& plan, Output& output) {
  std::vector<std::string> records;
  records.reserve(plan.bootstrap.size() + plan.credentials.size());
  for (const protocol::FeatureLevelRecord& record : plan.bootstrap) {
    records.push_back(fmt::format(
        "ApiMessageAndVersion(FeatureLevelRecord(name='{}', featureLevel={}) at version 0)",
        record.name, record.feature_level));
  }
  // Kafka's script prints the salt and the keys, against which passwords can be tried.
  for (const protocol::UserScramCredentialRecord& record : plan.credentials) {
    records.push_back(fmt::format("ApiMessageAndVersion(UserScramCredentialRecord(name='{}', "
                                  "mechanism={}, salt=[hidden], storedKey=[hidden], "
                                  "serverKey=[hidden], iterations={}) at version 0)",
                                  record.name, record.mechanism, record.iterations));
  }
  output.line("Bootstrap metadata: BootstrapMetadata(records=[{}], metadataVersionLevel={}, "
              "source=format command)",
              fmt::join(records, ", "), plan.bootstrap.front().feature_level);
}

Status run_format(const Arguments& arguments, const Properties& settings, Output& output) {
  BECK_ASSIGN(inspect::FormatChoices choices, read_choices(arguments));
  BECK_ASSIGN(const FormatPlan plan, FormatPlan::from(settings, std::move(choices)));
  std::vector<std::string> empty;
  for (const std::string& directory : plan.directories.all) {
    BECK_ASSIGN(const bool is_formatted, plan.is_formatted(local_file_system(), directory));
    if (is_formatted && !arguments.has("ignore-formatted")) {
      return failure("{} is already formatted; --ignore-formatted formats only the others",
                     directory);
    }
    if (!is_formatted) {
      // A broker takes formatted data without its metadata directory for a lost log.
      empty.insert(directory == plan.directories.metadata ? empty.begin() : empty.end(), directory);
    }
  }
  const bool is_json = arguments.has("json");
  if (!is_json) {
    empty.empty() ? output.line("All of the log directories are already formatted.")
                  : print_bootstrap(plan, output);
  }
  const int16_t release = plan.bootstrap.front().feature_level;
  for (const std::string& directory : empty) {
    BECK_ASSIGN(const Uuid id, plan.format(local_file_system(), directory));
    if (is_json) {
      output.json_line([&](JsonWriter& json) {
        json.key("directory").string(directory).key("cluster_id").string(plan.cluster_id);
        json.key("node_id").number(plan.node_id.value).key("directory_id").string(id.to_string());
        json.key("metadata_version").number(release);
      });
    } else {
      output.line("Formatting {} directory {} with metadata.version {}.", kind_of(plan, directory),
                  directory, metadata::release_name(release).value_or(""));
    }
  }
  return {};
}

struct Found {
  std::string directory;
  bool is_directory = false;
  std::optional<storage::MetaProperties> meta;
  std::string problem;
};

Found look_at(const std::string& directory, const std::optional<storage::MetaProperties>& first) {
  const auto status = local_file_system().status(directory);
  if (!status || !status->is_directory) {
    return {directory, false, {}, directory + (status ? " is not a directory" : " does not exist")};
  }
  const auto meta = storage::MetaProperties::read(local_file_system(), directory);
  if (!meta) {
    return {directory, true, {}, "Error loading " + meta.error().message};
  }
  Found found{directory, true, *meta};
  if (!found.meta) {
    found.problem = directory + " is not formatted.";
  } else if (first && first->cluster_id != found.meta->cluster_id) {
    found.problem = "Mismatched cluster IDs between storage directories.";
  } else if (first && first->node_id != found.meta->node_id) {
    found.problem = "Mismatched node IDs between storage directories.";
  }
  return found;
}

void print_json(const Found& found, Output& output) {
  output.json_line([&](JsonWriter& json) {
    json.key("directory").string(found.directory);
    if (found.meta) {
      json.key("cluster_id").string(found.meta->cluster_id);
      json.key("node_id").number(found.meta->node_id.value);
      json.key("directory_id").string(found.meta->directory_id.to_string());
    }
    found.problem.empty() ? json.key("problem").null() : json.key("problem").string(found.problem);
  });
}

void print_section(std::string_view one, std::string_view several,
                   const std::vector<std::string>& lines, Output& output) {
  if (!lines.empty()) {
    output.line("Found {}:\n  {}\n", lines.size() == 1 ? one : several, fmt::join(lines, "\n  "));
  }
}

Status run_info(const Arguments& arguments, const Properties& settings, Output& output) {
  BECK_ASSIGN(const auto directories, inspect::NodeDirectories::from(settings));
  std::optional<storage::MetaProperties> first;
  std::vector<std::string> present;
  std::vector<std::string> problems;
  for (const std::string& directory : directories.all) {
    const Found found = look_at(directory, first);
    first = first ? first : found.meta;
    if (found.is_directory) {
      present.push_back(directory);
    }
    if (!found.problem.empty()) {
      problems.push_back(found.problem);
    }
    if (arguments.has("json")) {
      print_json(found, output);
    }
  }
  if (!arguments.has("json")) {
    print_section("log directory", "log directories", present, output);
    if (first) {
      const Uuid id = first->directory_id;
      output.line("Found metadata: {{cluster.id={}, {}node.id={}, version=1}}\n", first->cluster_id,
                  id.is_set() ? "directory.id=" + id.to_string() + ", " : "", first->node_id);
    }
    print_section("problem", "problems", problems, output);
  }
  return problems.empty() ? Status() : silent_exit();
}

Status check_storage_flags(const Arguments& arguments) {
  if (arguments.action().empty()) {
    return usage_error(
        "say what to do: format, info, random-uuid, version-mapping or feature-dependencies");
  }
  for (const char* flag : {"cluster-id", "ignore-formatted", "standalone", "initial-controllers",
                           "no-initial-controllers", "add-scram"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"format"}));
  }
  BECK_TRY(arguments.needs_one_of("config", {"format", "info"}));
  BECK_TRY(arguments.needs_one_of("release-version", {"format", "version-mapping"}));
  BECK_TRY(arguments.needs_one_of("feature", {"format", "feature-dependencies"}));
  BECK_TRY(arguments.needs_one_of("format", {"config"}));
  return arguments.needs_one_of("info", {"config"});
}

Status run_storage(const Arguments& arguments, Output& output) {
  BECK_TRY(check_storage_flags(arguments));
  if (arguments.has("version-mapping")) {
    return print_version_mapping(arguments, output);
  }
  if (arguments.has("feature-dependencies")) {
    return print_feature_dependencies(arguments, output);
  }
  if (const auto path = arguments.value("config")) {
    BECK_ASSIGN(const Properties settings, config::read_settings_file(*path));
    return (arguments.has("format") ? run_format : run_info)(arguments, settings, output);
  }
  const std::string id = Uuid::random().to_string();
  arguments.has("json") ? output.json_line([&](JsonWriter& json) { json.key("uuid").string(id); })
                        : output.line("{}", id);
  return {};
}

} // namespace

Subcommand storage_subcommand() {
  return {
      .name = "storage",
      .script = "kafka-storage",
      .summary = "Format the data directories of a cluster's broker or controller.",
      .usage = {"random-uuid", "format --config FILE --cluster-id ID [--standalone]",
                "info --config FILE"},
      .examples = {{"Format the first controller of a new cluster, and then a broker.",
                    "id=$(beck storage random-uuid)\nbeck storage format -c controller.properties "
                    "-t \"$id\" --standalone\nbeck storage format -c broker.properties -t \"$id\""},
                   {"Check which cluster a node's directories belong to.",
                    "beck storage info -c broker.properties"}},
      .flag_groups = {actions_group(storage_actions),
                      {"Formatting", storage_format_flags},
                      {"How the controller quorum starts", storage_quorum_flags},
                      {"Output", storage_output_flags}},
      .run = run_storage};
}

} // namespace beck::cmd
