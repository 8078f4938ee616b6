#include "base/error_code.h"

#include "base/text.h"

namespace beck {
namespace {

struct Description {
  std::string_view name;
  int number;
  bool retriable;
};

constexpr Description descriptions[] = {
#define BECK_DESCRIPTION(name, number, retriable) {#name, number, retriable},
    BECK_ERROR_CODES(BECK_DESCRIPTION)
#undef BECK_DESCRIPTION
};

const Description* describe(ErrorCode code) {
  for (const Description& description : descriptions) {
    if (description.number == static_cast<int>(code)) {
      return &description;
    }
  }
  return nullptr;
}

} // namespace

std::string error_name(ErrorCode code) {
  const Description* description = describe(code);
  return description != nullptr ? to_upper(description->name)
                                : "ERROR_" + std::to_string(static_cast<int>(code));
}

bool is_retriable(ErrorCode code) {
  const Description* description = describe(code);
  return description != nullptr && description->retriable;
}

} // namespace beck
