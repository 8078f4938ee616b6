#pragma once

#include "client/admin/admin.h"
#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"
#include "cmd/cli/question.h"

namespace beck::cmd {

constexpr Flag dry_run_flag = {.name = "dry-run",
                               .help = "Print what would be deleted or lost, and change nothing."};

/// One thing that a command destroys, as words that follow "would" or stand alone.
struct Loss {
  struct Verb {
    std::string_view present;
    std::string_view past;
  };

  /// "topic 'orders' (3 partitions, up to 900 records)".
  std::string object;
  Verb verb = {"delete", "deleted"};
};

using Losses = std::vector<Loss>;

template <class Key> Losses list_losses(const std::map<Key, Loss>& by_key) {
  Losses losses;
  for (const auto& [key, loss] : by_key) {
    losses.push_back(loss);
  }
  return losses;
}

/// What every command that destroys does around its work: it calls confirm() with all that is to
/// go, and report() for each part that has gone. All is said on standard error, with the cluster's
/// id and address. The subcommand has dry_run_flag and yes_flag.
class Destruction {
public:
  /// `output` outlives the result.
  static Result<Destruction> begin(client::Admin& admin, const Arguments& arguments,
                                   Output& output);

  /// For what is not in a cluster. `place` follows "in".
  Destruction(Output& output, std::string place, const Arguments& arguments);

  /// Whether confirm() will show its losses. If not, no request need be spent on finding them.
  bool has_preview() const { return is_dry_run_ || asks_; }

  /// Whether to go ahead: false after --dry-run has listed the losses. On a terminal without --yes
  /// it asks, unless there are none, and fails if the answer is not yes.
  Result<bool> confirm(const Losses& losses) const;

  /// "cluster ID at ADDRESS".
  const std::string& place() const { return place_; }

  void report(const Loss& loss) const;
  void report(const Losses& losses) const;

private:
  Output* output_;
  std::string place_;
  bool is_dry_run_;
  bool asks_;
};

} // namespace beck::cmd
