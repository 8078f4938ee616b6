#pragma once

#include "base/json_document.h"

#include <variant>
#include <vector>

namespace beck {

/// The way to one value inside another, in jq's syntax: `.`, `.a.b`, `.a[0]`, `."odd key"` or
/// `.["odd key"]`. The leading dot may be left out. A name without quotes may hold letters, digits,
/// `_`, `-`, `$`, `@` and bytes that are not ASCII.
class JsonPath {
public:
  /// The name of an object's member, or the index of an array's item.
  using Step = std::variant<std::string, size_t>;

  /// All of `text`, but for white space around it, has to be the path. An error quotes the text.
  static Result<JsonPath> parse(std::string_view text);
  /// Parses a path off the front of `text`, and leaves the rest. After an error `text` is
  /// unchanged.
  static Result<JsonPath> take(std::string_view& text);

  /// Null if `root` has nothing there. Of members with one name, the last counts.
  const JsonValue* find(const JsonValue& root) const;

  /// None for `.`, which is the root itself.
  const std::vector<Step>& steps() const { return steps_; }

private:
  std::vector<Step> steps_;
};

} // namespace beck
