#pragma once

#include "cmd/cli/arguments.h"

namespace beck::cmd {

/// The properties of produce's reader or consume's formatter. As in Kafka, values are not trimmed,
/// and a switch is on only if it is "true".
class PluginProperties {
public:
  /// Those of the file that `file_flag` names, overridden by `from_flags`, overridden by the
  /// KEY=VALUE pairs of `property_flag`.
  static Result<PluginProperties> load(const Arguments& arguments, std::string_view file_flag,
                                       Properties from_flags, std::string_view property_flag);

  std::optional<std::string> find(std::string_view name);
  void read(std::string_view name, std::string& target) { target = find(name).value_or(target); }
  void read(std::string_view name, bool& target);

  /// Tells the user of each that nothing has asked for. `kind` is "reader" or "formatter".
  void warn_of_unread(std::string_view kind) const;

private:
  Properties properties_;
  std::vector<std::string> asked_;
};

/// Turns \n, \r, \t, \0, \\ and \xHH in a flag's value into their bytes, as kcat does.
std::string unescape(std::string_view text);

} // namespace beck::cmd
