#pragma once

#include "schema/json/node.h"
#include "schema/schema.h"

namespace beck::schema::json {

/// As Codec::kinds_of. It goes by `type`, `enum` and `const`, also through `$ref`, `allOf`, `anyOf`
/// and `oneOf`.
ValueKinds kinds_in_schema(const Node& root, std::optional<std::string_view> member);

} // namespace beck::schema::json
