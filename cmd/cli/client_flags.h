#pragma once

#include "base/child_process.h"
#include "client/layered_settings.h"
#include "cmd/cli/arguments.h"

// The flags by which every tool that talks to a broker finds it and sets up its client.

namespace beck::cmd {

constexpr Flag bootstrap_server_flag = {
    .name = "bootstrap-server",
    .letter = 'b',
    .value = "HOST:PORT",
    .help = "The broker to connect to first, or several separated by commas. The default is "
            "bootstrap.servers in the client settings or $BECK_BOOTSTRAP_SERVER, then "
            "localhost:9092."};
constexpr Flag profile_flag = {
    .name = "profile",
    .value = "PROFILE",
    .help = "Use the address, the login and the registry of this cluster from 'beck profiles'. The "
            "default is $BECK_PROFILE, or else the one that 'beck profiles use' has chosen."};
constexpr Flag command_config_flag = {
    .name = "command-config",
    .value = "FILE",
    .help = "Read client settings, such as those for TLS (SSL) and SASL, from this .properties "
            "file. The default is $BECK_CLIENT_CONFIG."};
constexpr Flag command_property_flag = {
    .name = "command-property",
    .letter = 'X',
    .value = "KEY=VALUE",
    .help = "Set one client setting, by its Java or librdkafka name. It overrides the same "
            "setting in the --command-config file.",
    .repeats = true};

/// --bootstrap-server, --profile, --command-config and --command-property.
FlagGroup connection_group();
/// A subcommand's own flags under the heading of connection_group().
FlagGroup connection_group(std::span<const Flag> flags);

/// What $BECK_CLIENT_CONFIG names.
std::optional<std::string> default_client_file();

using SettingUse = client::SettingSources::Use;

/// What client::resolve_settings() makes of the flags. On a terminal it asks for a missing
/// password.
Result<Properties> client_properties(const Arguments& arguments,
                                     SettingUse use = SettingUse::cluster);
/// The same with this file, or none, in place of --command-config's.
Result<Properties> client_properties(const Arguments& arguments,
                                     const std::optional<std::string>& file,
                                     SettingUse use = SettingUse::cluster);

/// For the environment of an --exec command, so that a beck inside it uses the cluster of
/// --profile.
Variables profile_variables(const Arguments& arguments);

} // namespace beck::cmd
