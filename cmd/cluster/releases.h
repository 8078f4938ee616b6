#pragma once

#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"
#include "metadata/releases.h"

// What `storage` and `features` both do with --release-version and --feature, with no cluster.

namespace beck::cmd {

constexpr Flag version_mapping_flag = {
    .name = "version-mapping",
    .help = "Print the feature levels of the Kafka release that --release-version names. The "
            "default is the newest release.",
    .is_action = true};
constexpr Flag feature_dependencies_flag = {
    .name = "feature-dependencies",
    .help = "Print the other features on which each --feature NAME=LEVEL depends.",
    .is_action = true};

/// The level of metadata.version that the value of `flag` names.
inline Result<int16_t> read_release(const Arguments& arguments, std::string_view flag) {
  const auto level = metadata::parse_release(arguments.value(flag).value_or(""));
  return level ? level : usage_error("--{}: {}", flag, level.error().message);
}

inline Result<std::pair<std::string, int16_t>> parse_feature_level(std::string_view text) {
  const size_t equals = text.find('=');
  const auto level = parse_number<int16_t>(trim(text.substr(equals + 1)));
  if (equals == std::string_view::npos || !level) {
    return usage_error("--feature takes NAME=LEVEL, such as group.version=1, not '{}'", text);
  }
  return std::pair(std::string(trim(text.substr(0, equals))), *level);
}

inline Result<metadata::FeatureLevels> read_feature_levels(const Arguments& arguments) {
  metadata::FeatureLevels levels;
  for (const std::string& text : arguments.values("feature")) {
    BECK_ASSIGN(const auto level, parse_feature_level(text));
    if (!levels.insert(level).second) {
      return usage_error("--feature names {} twice", level.first);
    }
  }
  return levels;
}

inline Status print_version_mapping(const Arguments& arguments, Output& output) {
  int16_t release = metadata::metadata_version::newest;
  if (arguments.has("release-version")) {
    BECK_ASSIGN(release, read_release(arguments, "release-version"));
  }
  const std::string name(metadata::release_name(release).value_or(""));
  const metadata::FeatureLevels levels = metadata::levels_of_release(release);
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) {
      json.key("release").string(name).key("features").begin_object();
      for (const auto& [feature, level] : levels) {
        json.key(feature).number(level);
      }
      json.end_object();
    });
    return {};
  }
  output.line("metadata.version={} ({})", release,
              arguments.value("release-version").value_or(name));
  for (const std::string_view feature : metadata::release_features) {
    output.line("{}={}", feature, levels.find(feature)->second);
  }
  return {};
}

inline Status print_feature_dependencies(const Arguments& arguments, Output& output) {
  BECK_TRY(arguments.needs_one_of("feature-dependencies", {"feature"}));
  for (const std::string& text : arguments.values("feature")) {
    BECK_ASSIGN(const auto given, parse_feature_level(text));
    BECK_ASSIGN(const auto needed, metadata::release_needed_by(given.first, given.second));
    if (arguments.has("json")) {
      output.json_line([&](JsonWriter& json) {
        json.key("feature").string(given.first).key("level").number(given.second);
        json.key("requires").begin_object();
        if (needed) {
          json.key(metadata::metadata_version_feature).number(*needed);
        }
        json.end_object();
      });
      continue;
    }
    output.print("{}={}", given.first, given.second);
    if (given.first == metadata::metadata_version_feature) {
      output.print(" ({})", metadata::release_name(given.second).value_or(""));
    }
    if (needed) {
      output.line(" requires:\n    metadata.version={} ({})", *needed,
                  metadata::release_name(*needed).value_or(""));
    } else {
      output.line(" has no dependencies.");
    }
  }
  return {};
}

} // namespace beck::cmd
