#pragma once

#include <optional>
#include <string>
#include <vector>

namespace beck::pipeline::definition {

/// One difference between a cluster and its definition, for showing.
struct Change {
  struct Field {
    std::string name;
    /// Unset if it has no value of its own now.
    std::optional<std::string> from;
    std::string to;
  };

  /// "brokers", "topic", "group", "acl", "quota", "registry", "subject" or "schema".
  std::string_view kind;
  /// Empty for the brokers and for the registry.
  std::string name;
  bool is_new = false;
  std::vector<Field> fields;
  /// For a schema, a unified diff from the subject's version before it.
  std::string diff;
};

using Changes = std::vector<Change>;

} // namespace beck::pipeline::definition
