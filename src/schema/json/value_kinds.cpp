#include "schema/json/value_kinds.h"

#include <unordered_map>

namespace beck::schema::json {
namespace {

TypeSet types_among(const ValueSet* allowed) {
  if (allowed == nullptr) {
    return all_types;
  }
  TypeSet types = 0;
  for (const JsonValue* value : allowed->values()) {
    types |= type_of(value->kind) | (value->is_number() ? integer_type : 0);
  }
  return types;
}

/// The types that a schema allows for its value, or for one member of that.
class TypeSearch {
public:
  explicit TypeSearch(std::optional<std::string_view> member) : member_(member) {}

  TypeSet in_schema(const Node& node, size_t depth) {
    // The first value is what a cycle finds.
    const auto [entry, is_new] = known_.try_emplace(&node, all_types);
    TypeSet& types = entry->second;
    if (is_new && depth < max_depth) {
      types = in_own_keywords(node) &
              (node.in_place ? in_applicators(*node.in_place, depth + 1) : all_types);
    }
    return types;
  }

private:
  TypeSet in_own_keywords(const Node& node) const {
    if (!member_) {
      const bool has_numbers = (node.types & type_of(JsonKind::number)) != 0;
      return (node.types | (has_numbers ? integer_type : 0)) & types_among(node.enumeration.get()) &
             types_among(node.constant.get());
    }
    if ((node.types & type_of(JsonKind::object)) == 0) {
      return 0;
    }
    const Node* property = node.object ? node.object->schema_of(*member_) : nullptr;
    return property != nullptr ? TypeSearch(std::nullopt).in_schema(*property, 0) : all_types;
  }

  TypeSet in_applicators(const InPlaceApplicators& keywords, size_t depth) {
    TypeSet types = keywords.ref != nullptr ? in_schema(*keywords.ref, depth) : all_types;
    for (const Node* part : keywords.all_of.value_or(std::vector<const Node*>())) {
      types &= in_schema(*part, depth);
    }
    return types & in_alternatives(keywords.any_of, depth) &
           in_alternatives(keywords.one_of, depth);
  }

  TypeSet in_alternatives(const Branches& branches, size_t depth) {
    if (!branches) {
      return all_types;
    }
    TypeSet types = 0;
    for (const Node* branch : *branches) {
      types |= in_schema(*branch, depth);
    }
    return types;
  }

  const std::optional<std::string_view> member_;
  std::unordered_map<const Node*, TypeSet> known_;
};

} // namespace

ValueKinds kinds_in_schema(const Node& root, std::optional<std::string_view> member) {
  const TypeSet types = TypeSearch(member).in_schema(root, 0);
  const auto has = [&](JsonKind kind) { return (types & type_of(kind)) != 0; };
  if (types == all_types) {
    return {.text = true};
  }
  return {.null = has(JsonKind::null),
          .boolean = has(JsonKind::boolean),
          .integer = (types & integer_type) != 0,
          .fraction = has(JsonKind::number),
          .text = has(JsonKind::string),
          .nested = has(JsonKind::array) || has(JsonKind::object)};
}

} // namespace beck::schema::json
