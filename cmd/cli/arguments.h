#pragma once

#include "base/exit_status.h"
#include "base/text.h"
#include "cmd/cli/subcommand.h"
#include "config/properties.h"

#include <limits>
#include <memory>

namespace beck::rpc {
class LocalCluster;
}

namespace beck::cmd {

/// A parsed command line. Flags are named as in Flag::name, and asking for one that the subcommand
/// does not define aborts. The errors are usage errors.
class Arguments {
public:
  struct Occurrence {
    std::string_view flag;
    /// Empty for a switch, and for an optional value that was left out.
    std::string value;
  };
  using Names = std::initializer_list<std::string_view>;

  /// `words` follow the subcommand's name. `subcommand` outlives the result.
  static Result<Arguments> parse(const Subcommand& subcommand,
                                 const std::vector<std::string>& words);

  bool has(std::string_view flag) const { return !values(flag).empty(); }
  bool has_any(Names flags) const;
  std::optional<std::string> value(std::string_view flag) const;
  std::vector<std::string> values(std::string_view flag) const;

  /// A whole number from `min` to `max`, or nothing if the flag is absent.
  template <std::integral T>
  Result<std::optional<T>> number(std::string_view flag, T min = std::numeric_limits<T>::min(),
                                  T max = std::numeric_limits<T>::max()) const {
    BECK_ASSIGN(const std::optional<int64_t> wide, number_between(flag, min, max));
    return wide ? std::optional<T>(static_cast<T>(*wide)) : std::nullopt;
  }

  /// The values of a repeated KEY=VALUE flag. The last value of a key wins.
  Result<Properties> properties(std::string_view flag) const;

  /// The name of the action flag that was given, or nothing.
  std::string_view action() const { return action_; }
  const std::vector<std::string>& operands() const { return operands_; }
  /// The words after `--`, for a subcommand that takes a command.
  const std::vector<std::string>& command() const { return command_; }
  /// All flags in the order of the command line.
  const std::vector<Occurrence>& occurrences() const { return occurrences_; }

  /// Fails if more than one of these was given.
  Status at_most_one_of(Names flags) const;
  /// Fails if `flag` was given with one of `others`.
  Status excludes(std::string_view flag, Names others) const;
  /// Fails if `flag` was given without any of `others`.
  Status needs_one_of(std::string_view flag, Names others) const;

  /// Makes it as if this flag had been given. `flag` is a literal.
  void imply(std::string_view flag, std::string_view value = "") {
    occurrences_.push_back({flag, std::string(value)});
  }

  /// A command line with only these flags, each under its second name, and with no operands. The
  /// names are literals.
  Arguments
  renamed(std::initializer_list<std::pair<std::string_view, std::string_view>> names) const;

  /// Client settings that hold unless the user gives others: see name_defaults.h.
  Properties default_settings;
  /// What --data-dir stands for, once it is opened: see data_dir.h.
  std::shared_ptr<rpc::LocalCluster> local_cluster;

private:
  explicit Arguments(const Subcommand& subcommand) : subcommand_(&subcommand) {}

  Result<std::optional<int64_t>> number_between(std::string_view flag, int64_t min,
                                                int64_t max) const;
  Status add(const Flag& given, std::string value);
  Status add_operands(std::vector<std::string> words, const std::vector<std::string>& literal);

  const Subcommand* subcommand_;
  std::vector<Occurrence> occurrences_;
  std::string_view action_;
  std::vector<std::string> operands_;
  std::vector<std::string> command_;
};

} // namespace beck::cmd
