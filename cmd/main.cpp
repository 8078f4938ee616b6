#include "base/file_system.h"
#include "base/nearest_match.h"
#include "cmd/cli/arguments.h"
#include "cmd/cli/help.h"
#include "cmd/cli/kcat_flags.h"
#include "cmd/cli/name_defaults.h"
#include "cmd/cli/output.h"
#include "cmd/cli/time_zones.h"
#include "cmd/subcommands.h"

#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <openssl/crypto.h>
#include <unistd.h>

namespace beck::cmd {
namespace {

/// Describing a subcommand reads its code into memory, so a run describes only its own.
struct Entry {
  std::string_view name;
  Subcommand (*describe)();
  /// The group in which `beck --help` lists it.
  std::string_view heading;
  /// Whether `beck --help` shows its summary. One screen has no room for them all.
  bool is_common = false;
};

constexpr std::string_view brokers_heading = "Run and test a broker";
constexpr std::string_view records_heading = "Write and read records";
constexpr std::string_view topics_heading = "Manage topics, groups and access";
constexpr std::string_view cluster_heading = "Manage a cluster";
constexpr std::string_view files_heading = "Work on a broker's files";

/// In the order of `beck --help`.
constexpr Entry entries[] = {
    {"serve", serve_subcommand, brokers_heading, true},
    {"ping", ping_subcommand, brokers_heading},
    {"server-stop", server_stop_subcommand, brokers_heading},
    {"producer-perf-test", producer_perf_test_subcommand, brokers_heading},
    {"consumer-perf-test", consumer_perf_test_subcommand, brokers_heading},
    {"produce", produce_subcommand, records_heading, true},
    {"consume", consume_subcommand, records_heading, true},
    {"share-consume", share_consume_subcommand, records_heading},
    {"schemas", schemas_subcommand, records_heading},
    {"get-offsets", get_offsets_subcommand, records_heading},
    {"delete-records", delete_records_subcommand, records_heading},
    {"copy", copy_subcommand, records_heading},
    {"topics", topics_subcommand, topics_heading, true},
    {"configs", configs_subcommand, topics_heading, true},
    {"consumer-groups", consumer_groups_subcommand, topics_heading, true},
    {"share-groups", share_groups_subcommand, topics_heading},
    {"streams-groups", streams_groups_subcommand, topics_heading},
    {"groups", groups_subcommand, topics_heading},
    {"transactions", transactions_subcommand, topics_heading},
    {"acls", acls_subcommand, topics_heading},
    {"export", export_subcommand, topics_heading},
    {"apply", apply_subcommand, topics_heading},
    {"backup", backup_subcommand, cluster_heading},
    {"restore", restore_subcommand, cluster_heading},
    {"profiles", profiles_subcommand, cluster_heading},
    {"cluster", cluster_subcommand, cluster_heading},
    {"features", features_subcommand, cluster_heading},
    {"metadata-quorum", metadata_quorum_subcommand, cluster_heading},
    {"leader-election", leader_election_subcommand, cluster_heading},
    {"reassign-partitions", reassign_partitions_subcommand, cluster_heading},
    {"log-dirs", log_dirs_subcommand, cluster_heading},
    {"broker-api-versions", broker_api_versions_subcommand, cluster_heading},
    {"verify", verify_subcommand, files_heading, true},
    {"repair", repair_subcommand, files_heading},
    {"dump-log", dump_log_subcommand, files_heading},
    {"disk-usage", disk_usage_subcommand, files_heading},
    {"storage", storage_subcommand, files_heading},
};

std::vector<Subcommand> all_subcommands() {
  std::vector<Subcommand> subcommands;
  for (const Entry& entry : entries) {
    subcommands.push_back(entry.describe());
    BECK_INVARIANT(subcommands.back().name == entry.name);
  }
  return subcommands;
}

std::string overview_for(int descriptor) {
  std::vector<OverviewEntry> listed;
  for (const Entry& entry : entries) {
    listed.push_back({entry.heading, entry.name, entry.is_common ? entry.describe().summary : ""});
  }
  return overview(listed, help_width(descriptor));
}

Error unknown_subcommand(const std::vector<std::string>& words) {
  const std::string& name = words[0];
  if (const std::string advice = advice_on_kcat_mode(words);
      name.starts_with('-') && !advice.empty()) {
    return usage_error("'{}' is not a subcommand; {}", name, advice);
  }
  std::vector<std::string_view> names;
  std::ranges::transform(entries, std::back_inserter(names), &Entry::name);
  const std::string hint = suggestion(name, names);
  return usage_error("'{}' is not a subcommand{}", name,
                     hint.empty() ? "; see 'beck --help'" : hint);
}

void print_version(Output& output) {
  output.line("beck {}", BECK_VERSION);
}

void print_scripts(std::span<const Subcommand> subcommands, Output& output) {
  for (const Subcommand& subcommand : subcommands) {
    for (const std::string& name : script_names(subcommand)) {
      output.line("{}", name);
    }
  }
}

Status run(const Subcommand& subcommand, const std::vector<std::string>& words, Output& output,
           std::string_view script = "") {
  BECK_ASSIGN(Arguments arguments, Arguments::parse(subcommand, words));
  apply_name_defaults(subcommand, script, arguments);
  if (script.empty()) {
    output.allow_window_layout();
  }
  if (arguments.has("help")) {
    output.write(help_for(subcommand, help_width(STDOUT_FILENO)));
    return {};
  }
  if (arguments.has("version")) {
    print_version(output);
    return {};
  }
  BECK_TRY(check_time_zones(subcommand, arguments));
  return subcommand.run(arguments, output);
}

Status dispatch(std::string_view program, std::vector<std::string> words, Output& output) {
  if (program.starts_with("kafka-")) {
    for (const Subcommand& subcommand : all_subcommands()) {
      if (stands_in_for(subcommand, program)) {
        return run(subcommand, words, output, program);
      }
    }
  }

  if (words.empty()) {
    std::fputs(overview_for(STDERR_FILENO).c_str(), stderr);
    return silent_exit(exit_usage);
  }
  if (words.size() == 2 && words[0] == "help") {
    words = {words[1], "--help"};
  }
  const std::string& name = words[0];
  if (name == "help" || name == "--help" || name == "-h") {
    output.write(overview_for(STDOUT_FILENO));
    return {};
  }
  if (name == "--version") {
    print_version(output);
    return {};
  }
  // These three serve the completions and the installation, and help leaves them out.
  if (name == "__complete") {
    return complete(all_subcommands(), std::span(words).subspan(1), output);
  }
  if (name == "__manual") {
    return print_manual(all_subcommands(), std::span(words).subspan(1), output);
  }
  if (name == "__scripts") {
    print_scripts(all_subcommands(), output);
    return {};
  }
  const auto* found = std::ranges::find(entries, name, &Entry::name);
  if (found == std::end(entries)) {
    return unknown_subcommand(words);
  }
  return run(found->describe(), {words.begin() + 1, words.end()}, output);
}

/// If a standard stream is closed, the next file or socket would take its number and get its
/// output. A stand-in that is open the wrong way round holds the number, and fails as it should.
void hold_standard_descriptors() {
  for (int descriptor = 0; descriptor <= 2; ++descriptor) {
    if (::fcntl(descriptor, F_GETFD) < 0) {
      ::open("/dev/null", descriptor == 0 ? O_WRONLY : O_RDONLY);
    }
  }
}

int report(const Status& status) {
  if (status) {
    return 0;
  }
  if (!status.error().message.empty()) {
    print_notice(status.error().message);
  }
  return exit_status_of(status.error());
}

} // namespace
} // namespace beck::cmd

int main(int argc, char** argv) {
  using namespace beck;
  cmd::hold_standard_descriptors();
  std::signal(SIGPIPE, SIG_IGN);
  // A thread that fetches a token or a JWKS may still be in OpenSSL when this one returns.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

  cmd::Output output;
  const Status outcome = cmd::dispatch(file_name_of(argv[0]), {argv + 1, argv + argc}, output);
  const Status flushed = output.flush();
  if (!outcome && !(output.is_closed() && outcome.error().is(std::errc::broken_pipe))) {
    return cmd::report(outcome);
  }
  return output.is_closed() ? 0 : cmd::report(flushed);
}
