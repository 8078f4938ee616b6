#include "security/policies.h"

#include <algorithm>

namespace beck::security {

void AclSet::add(Uuid id, const Acl& acl) {
  remove(id);
  by_id_.emplace(id, acl);
  by_pattern_[{acl.resource_type, acl.pattern_type}][acl.resource_name].push_back(acl);
  if (acl.pattern_type == PatternType::prefixed) {
    prefix_lengths_.insert(acl.resource_name.size());
  }
}

void AclSet::remove(Uuid id) {
  const auto removed = by_id_.extract(id);
  if (!removed) {
    return;
  }
  const Acl& acl = removed.mapped();
  ByName& named = by_pattern_[{acl.resource_type, acl.pattern_type}];
  std::vector<Acl>& group = named[acl.resource_name];
  group.erase(std::ranges::find(group, acl));
  if (group.empty()) {
    named.erase(acl.resource_name);
  }
}

bool AclSet::contains(const Acl& acl) const {
  return std::ranges::any_of(of(acl.resource_type, acl.resource_name), [&](const auto* group) {
    return std::ranges::count(*group, acl) > 0;
  });
}

std::vector<const std::vector<Acl>*> AclSet::of(ResourceType type, std::string_view name) const {
  std::vector<const std::vector<Acl>*> groups;
  const auto look_up = [&](PatternType pattern, std::string_view key) {
    if (const auto named = by_pattern_.find({type, pattern}); named != by_pattern_.end()) {
      if (const auto group = named->second.find(key); group != named->second.end()) {
        groups.push_back(&group->second);
      }
    }
  };
  look_up(PatternType::literal, name);
  look_up(PatternType::literal, wildcard);
  for (const size_t length : prefix_lengths_) {
    if (length > name.size()) {
      break;
    }
    look_up(PatternType::prefixed, name.substr(0, length));
  }
  return groups;
}

} // namespace beck::security
