#include "protocol/topic_name.h"

#include <algorithm>

namespace beck::protocol {
namespace {

bool is_legal(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
         c == '_' || c == '-';
}

} // namespace

Status check_topic_name(std::string_view name) {
  constexpr ErrorCode code = ErrorCode::invalid_topic_exception;
  if (name.empty() || name == "." || name == "..") {
    return failure(code, "a topic cannot be named '{}'", name);
  }
  if (name.size() > max_topic_name_length) {
    return failure(code, "a topic name may have {} characters, and this one has {}",
                   max_topic_name_length, name.size());
  }
  if (!std::ranges::all_of(name, is_legal)) {
    return failure(
        code, "the topic name '{}' may hold only ASCII letters, digits, '.', '_' and '-'", name);
  }
  return {};
}

} // namespace beck::protocol
