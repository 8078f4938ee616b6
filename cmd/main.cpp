#include "base/file_system.h"
#include "base/nearest_match.h"
#include "cmd/cli/arguments.h"
#include "cmd/cli/help.h"
#include "cmd/cli/name_defaults.h"
#include "cmd/cli/output.h"
#include "cmd/cli/time_zones.h"
#include "cmd/shell/complete.h"
#include "cmd/shell/manual.h"
#include "cmd/subcommands.h"

#include <algorithm>
#include <csignal>
#include <fcntl.h>

namespace beck::cmd {
namespace {

/// Describing a subcommand reads its code into memory, so a run describes only its own.
struct Entry {
  std::string_view name;
  Subcommand (*describe)();
};

/// In the order of `beck --help`.
constexpr Entry entries[] = {
    {"serve", serve_subcommand},
    {"ping", ping_subcommand},
    {"topics", topics_subcommand},
    {"produce", produce_subcommand},
    {"consume", consume_subcommand},
    {"share-consume", share_consume_subcommand},
    {"get-offsets", get_offsets_subcommand},
    {"dump-log", dump_log_subcommand},
    {"consumer-groups", consumer_groups_subcommand},
    {"share-groups", share_groups_subcommand},
    {"streams-groups", streams_groups_subcommand},
    {"groups", groups_subcommand},
    {"transactions", transactions_subcommand},
    {"configs", configs_subcommand},
    {"acls", acls_subcommand},
    {"delete-records", delete_records_subcommand},
    {"log-dirs", log_dirs_subcommand},
    {"storage", storage_subcommand},
    {"cluster", cluster_subcommand},
    {"features", features_subcommand},
    {"metadata-quorum", metadata_quorum_subcommand},
    {"leader-election", leader_election_subcommand},
    {"reassign-partitions", reassign_partitions_subcommand},
    {"broker-api-versions", broker_api_versions_subcommand},
    {"verify", verify_subcommand},
    {"repair", repair_subcommand},
    {"disk-usage", disk_usage_subcommand},
};

std::vector<Subcommand> all_subcommands() {
  std::vector<Subcommand> subcommands;
  for (const Entry& entry : entries) {
    subcommands.push_back(entry.describe());
    BECK_INVARIANT(subcommands.back().name == entry.name);
  }
  return subcommands;
}

void print_version(Output& output) {
  output.line("beck {}", BECK_VERSION);
}

void print_scripts(std::span<const Subcommand> subcommands, Output& output) {
  for (const Subcommand& subcommand : subcommands) {
    if (!subcommand.script.empty()) {
      output.line("{}.sh", subcommand.script);
    }
  }
}

Status run(const Subcommand& subcommand, const std::vector<std::string>& words, Output& output,
           bool is_script = false) {
  BECK_ASSIGN(Arguments arguments, Arguments::parse(subcommand, words));
  apply_name_defaults(subcommand, is_script, arguments);
  if (arguments.has("help")) {
    output.write(help_for(subcommand));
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
      const std::string script(subcommand.script);
      if (program == script || program == script + ".sh") {
        return run(subcommand, words, output, true);
      }
    }
  }

  if (words.empty()) {
    std::fputs(overview(all_subcommands()).c_str(), stderr);
    return silent_exit(exit_usage);
  }
  if (words.size() == 2 && words[0] == "help") {
    words = {words[1], "--help"};
  }
  const std::string& name = words[0];
  if (name == "help" || name == "--help" || name == "-h") {
    output.write(overview(all_subcommands()));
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
    std::vector<std::string_view> names;
    std::ranges::transform(entries, std::back_inserter(names), &Entry::name);
    const std::string hint = suggestion(name, names);
    return usage_error("'{}' is not a subcommand{}", name,
                       hint.empty() ? "; see 'beck --help'" : hint);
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

  cmd::Output output;
  const Status outcome = cmd::dispatch(file_name_of(argv[0]), {argv + 1, argv + argc}, output);
  const Status flushed = output.flush();
  if (!outcome && !(output.is_closed() && outcome.error().is(std::errc::broken_pipe))) {
    return cmd::report(outcome);
  }
  return output.is_closed() ? 0 : cmd::report(flushed);
}
