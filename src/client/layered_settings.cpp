#include "client/layered_settings.h"

#include "base/environment.h"
#include "base/exit_status.h"
#include "base/file_system.h"
#include "base/logging.h"
#include "base/text.h"
#include "client/bootstrap_server.h"
#include "client/client_file.h"
#include "client/librdkafka_settings.h"
#include "client/profiles/profile.h"
#include "client/profiles/profile_file.h"
#include "client/secret_commands.h"
#include "client/setting_names.h"
#include "client/unknown_settings.h"
#include "config/config_providers.h"
#include "registry/client/http_registry.h"
#include "security/java_options.h"

#include <algorithm>

namespace beck::client {
namespace {

using Use = SettingSources::Use;

constexpr const char* servers = "bootstrap.servers";

std::optional<std::string> address_in(const Properties& properties) {
  const auto found = properties.find(servers);
  return found == properties.end() ? std::nullopt : std::optional(found->second);
}

/// A stray backslash in a file makes the next line, which may be a password, a part of the address.
std::string_view shown(const std::string& address) {
  return assigns_secret(address) ? "an address that is not shown" : trim(address);
}

template <class T> Result<T> as_usage_error(Result<T> outcome, std::string_view source) {
  return outcome ? std::move(outcome) : usage_error("{}: {}", source, outcome.error().message);
}

/// The profile that a flag, $BECK_PROFILE or the file's default chooses.
struct ChosenProfile {
  std::string name;
  bool is_default = false;
  Properties written;
  std::string folder;
  std::string address;

  std::string subject() const {
    return fmt::format("the {}profile '{}'", is_default ? "default " : "", name);
  }

  static Result<std::optional<ChosenProfile>> find(const std::optional<std::string>& flagged) {
    const auto named = flagged ? flagged : variable_named("BECK_PROFILE");
    const auto path = ProfileFile::usual_path();
    BECK_ASSIGN(const ProfileFile file, path ? ProfileFile::read(*path)
                                             : ProfileFile::parse("$HOME, which is not set", ""));
    ChosenProfile chosen{.name = named.value_or(file.default_name()),
                         .is_default = !named,
                         .folder = parent_of(file.path())};
    if (!named && chosen.name.empty()) {
      return std::nullopt;
    }
    BECK_ASSIGN(chosen.written, file.find(chosen.name));
    BECK_ASSIGN(chosen.address, as_usage_error(address_of_profile(chosen.written, chosen.folder),
                                               chosen.subject()));
    return std::optional(std::move(chosen));
  }
};

/// Gathers the settings, a layer at a time.
class Layers {
public:
  explicit Layers(const SettingSources& sources) : sources_(sources) {}

  Result<Properties> resolve() &&;

private:
  std::optional<std::string> usual(const char* variable) const {
    return sources_.use == Use::second_cluster ? std::nullopt : variable_named(variable);
  }
  Result<Properties> checked(const Properties& given, const std::string& source) const;
  Status add_command_line();
  Result<bool> uses(const ChosenProfile& profile) const;
  Status add_profile(const ChosenProfile& profile);
  Status add_variables();
  Status add_secrets(const ChosenProfile* profile);

  const SettingSources& sources_;
  const std::optional<std::string> usual_address_ = usual("BECK_BOOTSTRAP_SERVER");
  const std::optional<std::string> usual_file_ =
      sources_.file ? std::nullopt : usual("BECK_CLIENT_CONFIG");
  /// The config providers that the command line declares.
  Properties providers_;
  bool has_login_in_file_ = false;
  Properties merged_;
};

Result<Properties> Layers::checked(const Properties& given, const std::string& source) const {
  const auto provided = config::with_provided_values(given, providers_);
  auto renamed = provided ? with_java_names(*provided) : provided;
  const Status known = renamed ? check_unknown_settings(*renamed) : renamed.error();
  return as_usage_error<Properties>(known ? std::move(renamed) : known.error(), source);
}

Status Layers::add_command_line() {
  BECK_ASSIGN(const Properties in_file,
              sources_.file ? read_client_file(*sources_.file) : Properties());
  Properties all = sources_.flags;
  all.insert(in_file.begin(), in_file.end());
  providers_ = extract_properties(all, config::declares_provider);
  const auto is_command = [](const auto& entry) { return entry.first.ends_with("-command"); };
  if (sources_.use == Use::completion &&
      (!providers_.empty() || std::ranges::any_of(all, is_command))) {
    return failure("the line would run a command or read a secret");
  }
  BECK_ASSIGN(merged_, checked(sources_.flags, "-X"));
  if (sources_.address) {
    merged_[servers] = *sources_.address;
  }
  if (sources_.registry_url) {
    merged_[registry::url_setting] = *sources_.registry_url;
  }
  BECK_ASSIGN(Properties from_file, checked(in_file, sources_.file.value_or("")));
  has_login_in_file_ = std::ranges::any_of(from_file, [](const auto& entry) {
    return is_about_security(entry.first) || registry::is_registry_setting(entry.first);
  });
  add_missing_settings(merged_, std::move(from_file));
  return {};
}

Result<bool> Layers::uses(const ChosenProfile& profile) const {
  if ((profile.is_default && (usual_address_ || usual_file_)) ||
      (sources_.use == Use::second_cluster && !sources_.profile)) {
    return false;
  }
  const auto chosen = address_in(merged_);
  const bool is_elsewhere = chosen && !is_among(*chosen, profile.address);
  if (is_elsewhere || has_login_in_file_) {
    const std::string clash =
        is_elsewhere
            ? fmt::format("is for {}, not for {}", shown(profile.address), shown(*chosen))
            : "cannot be mixed with the login or the registry in the file of --command-config";
    if (sources_.profile || !chosen) {
      return usage_error("{} {}", profile.subject(), clash);
    }
    if (!profile.is_default) {
      log_warning("{} of $BECK_PROFILE {}, and is not used", profile.subject(), clash);
    }
    return false;
  }
  if (!sources_.profile && !chosen && usual_address_ &&
      !is_among(*usual_address_, profile.address)) {
    return usage_error(
        "$BECK_BOOTSTRAP_SERVER has {}, but {} of $BECK_PROFILE has {}; unset one of "
        "them, or choose with -b or --profile",
        shown(*usual_address_), profile.subject(), shown(profile.address));
  }
  return true;
}

Status Layers::add_profile(const ChosenProfile& profile) {
  BECK_ASSIGN(
      Properties settings,
      as_usage_error(settings_of_profile(profile.written, profile.folder), profile.subject()));
  settings[profile_setting] = profile.name;
  if (settings.contains(registry::url_setting)) {
    settings[registry::profile_setting] = profile.name;
  }
  add_missing_settings(merged_, std::move(settings));
  return {};
}

Status Layers::add_variables() {
  Properties default_file;
  if (usual_file_) {
    const auto given = read_client_file(*usual_file_);
    auto settings = given ? checked(*given, *usual_file_) : given;
    if (!settings) {
      return settings.error().within("$BECK_CLIENT_CONFIG");
    }
    default_file = *std::move(settings);
  }
  const auto chosen = address_in(merged_);
  if (!chosen && sources_.use == Use::second_cluster) {
    return usage_error("no address is given for the second cluster");
  }
  const auto in_file = address_in(default_file);
  if (!chosen && in_file && usual_address_ && !is_among(*usual_address_, *in_file)) {
    return usage_error("$BECK_BOOTSTRAP_SERVER has {}, but the file of $BECK_CLIENT_CONFIG has {}; "
                       "unset one of them, or choose with -b or --command-config",
                       shown(*usual_address_), shown(*in_file));
  }
  const auto& home = in_file ? in_file : usual_address_;
  default_file.erase(servers);
  if (!chosen || !home || is_among(*chosen, *home)) {
    add_missing_settings(merged_, std::move(default_file));
  } else if (!default_file.empty()) {
    log_warning("$BECK_CLIENT_CONFIG is for {}, so its settings are not used for {}; to use them, "
                "name the file with --command-config",
                shown(*home), shown(*chosen));
  }
  merged_.emplace(servers, usual_address_.value_or(in_file.value_or("localhost:9092")));
  // An id means something else in each registry, so the variable holds only for its own cluster.
  if (const auto url = usual("BECK_REGISTRY_URL");
      url && (!usual_address_ || is_among(merged_[servers], *usual_address_))) {
    merged_.emplace(registry::url_setting, *url);
  }
  return {};
}

/// `profile` is null if none is used.
Status Layers::add_secrets(const ChosenProfile* profile) {
  if (sources_.use == Use::registry && !registry::needs_kafka_login(merged_)) {
    std::erase_if(merged_, [](const auto& entry) { return is_about_security(entry.first); });
  }
  BECK_TRY(run_secret_commands(merged_));
  if (profile == nullptr) {
    BECK_TRY(security::add_java_options_to_client(security::java_system_properties(), merged_));
  }
  if (sources_.ask_for_secret && lacks_password(merged_)) {
    if (auto password = sources_.ask_for_secret(
            fmt::format("password of '{}' for {}", merged_["sasl.username"],
                        profile != nullptr ? profile->subject() : merged_[servers]))) {
      merged_["sasl.password"] = *std::move(password);
    }
  }
  return {};
}

Result<Properties> Layers::resolve() && {
  BECK_TRY(add_command_line());
  if (sources_.use == Use::files) {
    merged_.emplace(servers, "localhost:9092");
    return std::move(merged_);
  }
  const auto found = ChosenProfile::find(sources_.profile);
  if (!found) {
    return usage_error("{}", found.error().message);
  }
  const std::optional<ChosenProfile>& profile = *found;
  BECK_ASSIGN(const bool is_used, profile ? uses(*profile) : false);
  BECK_TRY(is_used ? add_profile(*profile) : add_variables());
  // Nothing outranks this, not even another login for the same cluster.
  if (profile && is_read_only(profile->written) &&
      share_a_server(merged_[servers], profile->address)) {
    merged_[read_only_setting] = "true";
    merged_[profile_setting] = profile->name;
  }
  BECK_TRY(add_secrets(is_used ? &*profile : nullptr));
  return std::move(merged_);
}

} // namespace

Result<Properties> resolve_settings(const SettingSources& sources) {
  return Layers(sources).resolve();
}

} // namespace beck::client
