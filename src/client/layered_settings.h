#pragma once

#include "base/callback.h"
#include "config/properties.h"

namespace beck::client {

/// What a command line says about one cluster, highest rank first.
struct SettingSources {
  /// --bootstrap-server and --registry.
  std::optional<std::string> address;
  std::optional<std::string> registry_url;
  /// -X, as typed.
  Properties flags;
  /// --command-config and --profile.
  std::optional<std::string> file;
  std::optional<std::string> profile;

  enum class Use : uint8_t {
    cluster,
    /// Beside the one that the variables and the default profile describe, which do not count.
    second_cluster,
    /// If the registry has a URL and a login of its own, the cluster's secrets are not fetched.
    registry,
    /// The line is not finished, so the commands and files that it names are left alone.
    completion,
    /// A data directory, for which no profile, variable or secret counts.
    files,
  };
  Use use = Use::cluster;
  /// Asks a person for what it describes, if it is set and there is one.
  Callback<std::optional<std::string>(const std::string& what)> ask_for_secret;
};

/// The settings of a client and its registry under Java's names, with their secrets, each from the
/// first source that has it. Below the sources rank a profile or else the variables
/// $BECK_BOOTSTRAP_SERVER, $BECK_CLIENT_CONFIG and $BECK_REGISTRY_URL, and last localhost:9092.
///
/// A profile describes one cluster, and so do the variables. Beside another cluster's address they
/// are left out, so that their login goes nowhere else. docs/profiles.md and docs/tools.md have
/// every case. An error has the exit status that a tool is to end with.
Result<Properties> resolve_settings(const SettingSources& sources);

} // namespace beck::client
