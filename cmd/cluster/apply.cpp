#include "base/readable.h"
#include "base/text_encoding.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/registry_flags.h"
#include "cmd/cli/topic_losses.h"
#include "pipeline/definition/definition_file.h"
#include "pipeline/definition/plan.h"

namespace beck::cmd {
namespace applying {
namespace {

using namespace pipeline::definition;

constexpr Flag applying_flags[] = {
    {.name = "dry-run",
     .help = "Print the difference between the cluster and FILE, and change nothing."},
    {.name = "check", .help = "Do what --dry-run does, and exit with 1 if there is a difference."},
    yes_flag,
    {.name = "replication-factor",
     .value = "N",
     .help = "Give every topic N replicas, whatever FILE says, as for a copy of a large cluster on "
             "one broker."}};

constexpr Flag target_flags[] = {registry_flag};

void print_as_text(const Change& change, Output& output) {
  output.line("{} {}{}{}", change.is_new ? '+' : '~', change.kind, change.name.empty() ? "" : " ",
              change.name);
  const auto shown = [](const std::string& value) { return value.empty() ? R"("")" : value; };
  for (const auto& [name, from, to] : change.fields) {
    if (change.is_new) {
      output.line("    {}: {}", name, shown(to));
    } else {
      output.line("    {}: {} -> {}", name, shown(from.value_or("(not set)")), shown(to));
    }
  }
  for (const std::string_view line : split_lines(change.diff)) {
    output.line("    {}", line);
  }
}

void print_as_json(const Change& change, Output& output) {
  output.json_line([&](JsonWriter& json) {
    json.key("kind").string(change.kind).key("name");
    change.name.empty() ? json.null() : json.string(change.name);
    json.key("change").string(change.is_new ? "create" : "alter").key("fields").begin_object();
    for (const auto& [name, from, to] : change.fields) {
      json.key(name).begin_object().key("from");
      (from ? json.string(*from) : json.null()).key("to").string(to).end_object();
    }
    json.end_object();
    if (!change.diff.empty()) {
      json.key("diff").string(change.diff);
    }
  });
}

Result<ClusterDefinition> definition_in(const Arguments& arguments) {
  if (arguments.operands().empty()) {
    return usage_error("name the file to apply, as in 'beck apply cluster.toml'");
  }
  BECK_ASSIGN(const auto replicas, arguments.number<int16_t>("replication-factor", 1));
  BECK_ASSIGN(ClusterDefinition cluster, read_definition(arguments.operands()[0]));
  for (auto& [name, topic] : cluster.topics) {
    topic.replication_factor = replicas ? replicas : topic.replication_factor;
  }
  return cluster;
}

/// Someone who may only read can still see the difference.
Status validate(const Plan& plan, client::Admin& admin, bool is_dry_run) {
  if (is_dry_run && admin.cluster().settings().is_read_only) {
    return {};
  }
  Status valid = plan.validate(admin);
  const bool is_forbidden = valid.code() == ErrorCode::topic_authorization_failed ||
                            valid.code() == ErrorCode::group_authorization_failed ||
                            valid.code() == ErrorCode::cluster_authorization_failed;
  return is_dry_run && is_forbidden ? Status() : std::move(valid);
}

Status show_and_apply(const Target& target, const ClusterDefinition& cluster,
                      const Arguments& arguments, Output& output) {
  const bool is_dry_run = arguments.has("dry-run");
  BECK_ASSIGN(const Plan plan, Plan::make(target, cluster));
  if (plan.changes.empty()) {
    output.notice("nothing to change");
    return {};
  }
  BECK_TRY(validate(plan, target.admin, is_dry_run));
  client::ChangesByResource settings = plan.settings;
  settings.insert(plan.broker_settings.begin(), plan.broker_settings.end());
  const Losses losses = losses_of_settings(target.admin, settings, "topics");
  BECK_ASSIGN(const auto destruction, Destruction::begin(target.admin, arguments, output));
  for (const Change& change : plan.changes) {
    (arguments.has("json") ? print_as_json : print_as_text)(change, output);
  }
  // The changes are made even if the reader, such as head, has left.
  static_cast<void>(output.flush());
  BECK_TRY(losses.empty() ? true : destruction.confirm(losses));
  const std::string count = counted(std::ssize(plan.changes), "change");
  if (is_dry_run) {
    output.notice(fmt::format("would make {} in {}", count, destruction.place()));
    return arguments.has("check") ? silent_exit() : Status();
  }
  BECK_TRY(plan.carry_out(target, [&] { destruction.report(losses); }));
  output.notice(fmt::format("made {} in {}", count, destruction.place()));
  return {};
}

Status run(const Arguments& given, Output& output) {
  Arguments arguments = given;
  if (arguments.has("check")) {
    arguments.imply("dry-run");
  }
  BECK_ASSIGN(const ClusterDefinition cluster, definition_in(arguments));
  BECK_ASSIGN(Properties properties, client_properties(arguments));
  auto schemas = failing_only_if_asked(registry_from(arguments, properties));
  const auto producer = client::ProducerSettings::parse(properties);
  if (!producer) {
    return usage_error("{}", producer.error().message);
  }
  BECK_ASSIGN(const auto admin, client::Admin::connect(producer->client));
  return show_and_apply({*admin, schemas, *producer}, cluster, arguments, output);
}

} // namespace
} // namespace applying

Subcommand apply_subcommand() {
  return {.name = "apply",
          .summary = "Create and change what a TOML file describes, and delete nothing.",
          .usage = {"FILE [--dry-run | --check] [--yes] [FLAG]..."},
          .examples = {{"See what a file would change.", "beck apply cluster.toml --dry-run"},
                       {"Make those changes.", "beck apply cluster.toml"},
                       {"Fail a build if production lacks anything in the file.",
                        "beck apply cluster.toml --check --profile prod"}},
          .flag_groups = {{"Applying", applying::applying_flags},
                          json_output_group(),
                          connection_group(),
                          connection_group(applying::target_flags)},
          .max_operands = 1,
          .run = applying::run};
}

} // namespace beck::cmd
