#pragma once

#include "security/quotas.h"

// The keys of the file that are not simply the names of their fields. They follow the flags of
// Kafka's scripts.

namespace beck::pipeline::definition {

struct AclResourceKey {
  std::string_view name;
  security::ResourceType type;
};

constexpr AclResourceKey acl_resource_keys[] = {
    {"topic", security::ResourceType::topic},
    {"group", security::ResourceType::group},
    {"cluster", security::ResourceType::cluster},
    {"transactional-id", security::ResourceType::transactional_id},
    {"delegation-token", security::ResourceType::delegation_token},
    {"user-principal", security::ResourceType::user}};

struct QuotaEntityKey {
  /// Its value is a name.
  std::string_view type;
  /// Its value is true.
  std::string_view defaults;
};

constexpr QuotaEntityKey quota_entity_keys[] = {
    {security::quota_entity::user, "user-defaults"},
    {security::quota_entity::client_id, "client-defaults"},
    {security::quota_entity::address, "ip-defaults"}};

} // namespace beck::pipeline::definition
