#pragma once

#include "config/properties.h"

namespace beck::security {

/// The value of sasl.jaas.config: a login module's class, a flag, options, and a semicolon.
struct JaasEntry {
  std::string module;
  Properties options;

  /// Errors repeat none of the text, which has passwords.
  static Result<JaasEntry> parse(std::string_view text);
};

} // namespace beck::security
