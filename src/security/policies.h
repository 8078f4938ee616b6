#pragma once

#include "base/uuid.h"
#include "security/acl.h"
#include "security/scram.h"

#include <map>
#include <set>
#include <vector>

namespace beck::security {

/// A cluster's ACLs, arranged so that those of a resource are quick to find.
class AclSet {
public:
  void add(Uuid id, const Acl& acl);
  void remove(Uuid id);

  const std::map<Uuid, Acl>& all() const { return by_id_; }
  bool contains(const Acl& acl) const;
  /// Those that apply to a resource, in groups.
  std::vector<const std::vector<Acl>*> of(ResourceType type, std::string_view name) const;

private:
  using ByName = std::map<std::string, std::vector<Acl>, std::less<>>;

  std::map<Uuid, Acl> by_id_;
  std::map<std::pair<ResourceType, PatternType>, ByName> by_pattern_;
  /// Of every prefix that there has been.
  std::set<size_t> prefix_lengths_;
};

/// Each part is a type and a name, or no name for the type's default.
using QuotaEntity = std::map<std::string, std::optional<std::string>>;
using QuotaTable = std::map<QuotaEntity, std::map<std::string, double, std::less<>>>;

/// The same from a message's list.
QuotaEntity quota_entity_of(const auto& parts) {
  QuotaEntity entity;
  for (const auto& part : parts) {
    entity[part.entity_type] = part.entity_name;
  }
  return entity;
}

/// What the metadata log says of who may do what.
struct Policies {
  AclSet acls;
  /// By user.
  std::map<std::string, std::map<ScramMechanism, ScramKeys>, std::less<>> credentials;
  QuotaTable quotas;
};

} // namespace beck::security
