#include "base/result.h"

#include <cctype>
#include <system_error>

namespace beck {

std::string describe_system_code(int system_code) {
  std::string text = std::generic_category().message(system_code);
  if (!text.empty()) {
    text[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(text[0])));
  }
  return text;
}

} // namespace beck
