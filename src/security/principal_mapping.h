#pragma once

#include "base/result.h"

#include <memory>
#include <vector>

namespace re2 {
class RE2;
}

namespace beck::security {

/// ssl.principal.mapping.rules: DEFAULT and RULE:PATTERN/REPLACEMENT/[L|U], with commas between.
class PrincipalMapping {
public:
  static Result<PrincipalMapping> parse(std::string_view text);

  /// By the first rule that matches all of a certificate's subject. Nothing if none does.
  std::optional<std::string> user_for(const std::string& subject) const;

private:
  struct Rule {
    /// Null for DEFAULT.
    std::shared_ptr<const re2::RE2> pattern;
    std::string replacement;
    char letter_case = 0;
  };

  std::vector<Rule> rules_;
};

} // namespace beck::security
