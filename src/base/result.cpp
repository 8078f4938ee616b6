#include "base/result.h"

#include <cctype>
#include <system_error>

namespace beck {

ErrorSlot::ErrorSlot(const Error& error) : error_(copy_of(error)) {}

ErrorSlot::ErrorSlot(Error&& error) : error_(new Error(std::move(error))) {}

const Error& ErrorSlot::error() const {
  BECK_INVARIANT(error_ != nullptr);
  return *error_;
}

const Error* ErrorSlot::copy_of(const Error& error) {
  return new Error(error);
}

void ErrorSlot::destroy(const Error* error) {
  delete error;
}

std::string describe_errno(int error_number) {
  std::string text = std::generic_category().message(error_number);
  if (!text.empty()) {
    text[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(text[0])));
  }
  return text;
}

} // namespace beck
