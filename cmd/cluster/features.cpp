#include "client/admin/nodes.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/controller_connection.h"
#include "cmd/cli/table.h"
#include "cmd/cluster/releases.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace {

using client::FeatureChange;
using metadata::FeatureLevels;

constexpr Flag features_actions[] = {
    {.name = "describe",
     .help = "Print the feature levels that a node supports, and the cluster's finalized levels. "
             "This is the default action.",
     .is_action = true},
    {.name = "upgrade",
     .help = "Raise feature levels, to those of --release-version or --feature.",
     .is_action = true},
    {.name = "downgrade",
     .help = "Lower feature levels, to those of --release-version or --feature.",
     .is_action = true},
    {.name = "disable",
     .help = "Turn off each --feature NAME, by lowering its level to 0.",
     .is_action = true},
    version_mapping_flag,
    feature_dependencies_flag,
};

constexpr Flag feature_change_flags[] = {
    {.name = "release-version",
     .value = "RELEASE",
     .help = "Use the level that every feature has in this Kafka release, such as 4.0 or 4.0-IV1."},
    {.name = "feature",
     .value = "NAME=LEVEL",
     .help = "Use this level for one feature, such as share.version=1.",
     .repeats = true},
    {.name = "unsafe",
     .help = "With downgrade or disable, ask for the change even if it loses metadata."},
    {.name = "dry-run",
     .help = "Ask the controller whether the change can be made, and change nothing."},
};

constexpr Flag feature_output_flags[] = {
    {.name = "node-id",
     .value = "NODE",
     .help = "With describe, show the supported levels of the node with this node.id. The default "
             "is any node."},
    json_flag,
};

constexpr Flag old_features_flags[] = {
    {.name = "metadata",
     .value = "RELEASE",
     .help = "Change only metadata.version, to the level of this Kafka release. Deprecated: use "
             "--release-version or --feature."},
};

std::string level_text(std::string_view feature, int16_t level) {
  if (feature != metadata::metadata_version_feature) {
    return std::to_string(level);
  }
  const auto name = metadata::release_name(level);
  return name ? std::string(*name) : fmt::format("UNKNOWN {}", level);
}

Status describe_features(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto node, arguments.number<int32_t>("node-id", 0));
  BECK_ASSIGN(const auto admin, connect_to_any_node(arguments));
  BECK_ASSIGN(auto versions,
              client::describe_versions(*admin, node ? client::Route::to(NodeId(*node))
                                                     : client::Route::any()));
  FeatureLevels finalized;
  for (const auto& feature : versions.finalized_features) {
    finalized[feature.name] = feature.max_version_level;
  }
  const int64_t epoch = versions.finalized_features_epoch;
  std::ranges::sort(versions.supported_features, {},
                    &protocol::ApiVersionsResponse::SupportedFeatureKey::name);
  const std::string epoch_text = epoch < 0 ? "-" : std::to_string(epoch);
  const bool as_table = output.window_width() && !arguments.has("json");
  Table table({{"FEATURE"}, {"SUPPORTED-MIN"}, {"SUPPORTED-MAX"}, {"FINALIZED"}, {"EPOCH"}});
  for (const auto& feature : versions.supported_features) {
    const std::string& name = feature.name;
    const std::string least = level_text(name, feature.min_version);
    const std::string most = level_text(name, feature.max_version);
    const std::string level = level_text(name, finalized[name]);
    if (as_table) {
      table.add_row({name, least, most, level, epoch_text});
    } else if (arguments.has("json")) {
      output.json_line([&](JsonWriter& json) {
        json.key("feature").string(name).key("min_level").number(feature.min_version);
        json.key("max_level").number(feature.max_version).key("level").number(finalized[name]);
        epoch < 0 ? json.key("epoch").null() : json.key("epoch").number(epoch);
      });
    } else {
      output.line("Feature: {:40}  SupportedMinVersion: {:15}  SupportedMaxVersion: {:15}  "
                  "FinalizedVersionLevel: {:15}  Epoch: {}",
                  name, least, most, level, epoch_text);
    }
  }
  if (as_table) {
    table.print(output);
  }
  return {};
}

Result<FeatureLevels> read_targets(const Arguments& arguments) {
  FeatureLevels levels;
  if (arguments.has("disable")) {
    for (const std::string& feature : arguments.values("feature")) {
      if (!levels.emplace(feature, 0).second) {
        return usage_error("--feature names {} twice", feature);
      }
    }
  } else if (arguments.has("release-version")) {
    BECK_ASSIGN(const int16_t release, read_release(arguments, "release-version"));
    levels = metadata::levels_of_release(release);
    std::erase_if(levels,
                  [&](const auto& each) { return each.second == 0 && arguments.has("upgrade"); });
  } else {
    BECK_ASSIGN(levels, read_feature_levels(arguments));
  }
  if (arguments.has("metadata")) {
    print_notice("--metadata is deprecated; use --release-version or --feature");
    BECK_ASSIGN(const int16_t release, read_release(arguments, "metadata"));
    if (!levels.emplace(metadata::metadata_version_feature, release).second) {
      return usage_error("--metadata and --feature both give metadata.version");
    }
  }
  return levels;
}

void print_outcome(const Arguments& arguments, const std::string& feature, int16_t level,
                   const Status& outcome, Output& output) {
  const bool is_dry = arguments.has("dry-run");
  const std::string target = arguments.has("disable") ? "" : fmt::format(" to {}", level);
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) {
      json.key("feature").string(feature).key("level").number(level);
      json.key("dry_run").boolean(is_dry).key("error");
      outcome ? json.null() : json.string(outcome.error().message);
    });
  } else if (outcome) {
    output.line("{} {} {}d{}.", feature, is_dry ? "can be" : "was", arguments.action(), target);
  } else {
    output.line("{} not {} {}{}. {}", is_dry ? "Can" : "Could", arguments.action(), feature, target,
                outcome.error().message);
  }
}

Status update(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const FeatureLevels levels, read_targets(arguments));
  BECK_ASSIGN(const auto admin, connect_to_any_node(arguments));
  const FeatureChange downgrade =
      arguments.has("unsafe") ? FeatureChange::unsafe_downgrade : FeatureChange::safe_downgrade;
  BECK_ASSIGN(const auto outcomes,
              client::update_features(*admin, levels,
                                      arguments.has("upgrade") ? FeatureChange::upgrade : downgrade,
                                      arguments.has("dry-run")));
  size_t failed = 0;
  for (const auto& [feature, outcome] : outcomes) {
    print_outcome(arguments, feature, levels.at(feature), outcome, output);
    failed += outcome ? 0 : 1;
  }
  return failed == 0 ? Status() : failure("{} of {} changes were refused", failed, levels.size());
}

Status check_features_flags(const Arguments& arguments) {
  for (const char* action : {"upgrade", "downgrade"}) {
    BECK_TRY(arguments.needs_one_of(action, {"release-version", "feature", "metadata"}));
  }
  BECK_TRY(arguments.needs_one_of("disable", {"feature"}));
  BECK_TRY(arguments.excludes("release-version", {"feature", "metadata"}));
  BECK_TRY(arguments.needs_one_of("release-version", {"upgrade", "downgrade", "version-mapping"}));
  BECK_TRY(arguments.needs_one_of("feature",
                                  {"upgrade", "downgrade", "disable", "feature-dependencies"}));
  BECK_TRY(arguments.needs_one_of("metadata", {"upgrade", "downgrade"}));
  BECK_TRY(arguments.needs_one_of("unsafe", {"downgrade", "disable"}));
  BECK_TRY(arguments.needs_one_of("dry-run", {"upgrade", "downgrade", "disable"}));
  return arguments.action().empty() ? Status() : arguments.needs_one_of("node-id", {"describe"});
}

Status run_features(const Arguments& arguments, Output& output) {
  BECK_TRY(check_features_flags(arguments));
  if (arguments.has("version-mapping")) {
    return print_version_mapping(arguments, output);
  }
  if (arguments.has("feature-dependencies")) {
    return print_feature_dependencies(arguments, output);
  }
  return arguments.has_any({"upgrade", "downgrade", "disable"})
             ? update(arguments, output)
             : describe_features(arguments, output);
}

} // namespace

Subcommand features_subcommand() {
  return {.name = "features",
          .script = "kafka-features",
          .summary = "Describe and change a cluster's feature levels, such as metadata.version.",
          .usage = {"[describe]", "upgrade --release-version RELEASE [--dry-run]",
                    "downgrade --feature NAME=LEVEL"},
          .examples = {{"Show the cluster's feature levels.", "beck features"},
                       {"Check whether the cluster can move to the levels of Kafka 4.3.",
                        "beck features upgrade --release-version 4.3 --dry-run"}},
          .flag_groups = {actions_group(features_actions),
                          {"Changing levels", feature_change_flags},
                          {"Output", feature_output_flags},
                          connection_group(),
                          connection_group(only_bootstrap_controller_flag),
                          old_spellings_group(old_features_flags)},
          .run = run_features};
}

} // namespace beck::cmd
