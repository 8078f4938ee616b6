#pragma once

#include "protocol/field.h"

// The records of __cluster_metadata for access control, credentials and quotas.

namespace beck::protocol {

struct AccessControlEntryRecord {
  static constexpr Schema schema{"AccessControlEntryRecord", 18, 0, 0, 0};

  Uuid id;
  int8_t resource_type = 0;
  std::string resource_name;
  int8_t pattern_type = 0;
  std::string principal;
  std::string host;
  int8_t operation = 0;
  int8_t permission_type = 0;

  static void fields(auto& m, auto& v) {
    v(m.id, Field("Id"));
    v(m.resource_type, Field("ResourceType"));
    v(m.resource_name, Field("ResourceName"));
    v(m.pattern_type, Field("PatternType"));
    v(m.principal, Field("Principal"));
    v(m.host, Field("Host"));
    v(m.operation, Field("Operation"));
    v(m.permission_type, Field("PermissionType"));
  }
};

struct RemoveAccessControlEntryRecord {
  static constexpr Schema schema{"RemoveAccessControlEntryRecord", 19, 0, 0, 0};

  Uuid id;

  static void fields(auto& m, auto& v) { v(m.id, Field("Id")); }
};

struct UserScramCredentialRecord {
  static constexpr Schema schema{"UserScramCredentialRecord", 11, 0, 0, 0};

  std::string name;
  int8_t mechanism = 0;
  Bytes salt;
  Bytes stored_key;
  Bytes server_key;
  int32_t iterations = 0;

  static void fields(auto& m, auto& v) {
    v(m.name, Field("Name"));
    v(m.mechanism, Field("Mechanism"));
    v(m.salt, Field("Salt").binary());
    v(m.stored_key, Field("StoredKey").binary());
    v(m.server_key, Field("ServerKey").binary());
    v(m.iterations, Field("Iterations"));
  }
};

struct RemoveUserScramCredentialRecord {
  static constexpr Schema schema{"RemoveUserScramCredentialRecord", 22, 0, 0, 0};

  std::string name;
  int8_t mechanism = 0;

  static void fields(auto& m, auto& v) {
    v(m.name, Field("Name"));
    v(m.mechanism, Field("Mechanism"));
  }
};

struct DelegationTokenRecord {
  static constexpr Schema schema{"DelegationTokenRecord", 10, 0, 0, 0};

  std::string owner;
  std::string requester;
  std::vector<std::string> renewers;
  int64_t issue_timestamp = 0;
  int64_t max_timestamp = 0;
  int64_t expiration_timestamp = 0;
  std::string token_id;

  static void fields(auto& m, auto& v) {
    v(m.owner, Field("Owner"));
    v(m.requester, Field("Requester"));
    v(m.renewers, Field("Renewers"));
    v(m.issue_timestamp, Field("IssueTimestamp"));
    v(m.max_timestamp, Field("MaxTimestamp"));
    v(m.expiration_timestamp, Field("ExpirationTimestamp"));
    v(m.token_id, Field("TokenId"));
  }
};

struct RemoveDelegationTokenRecord {
  static constexpr Schema schema{"RemoveDelegationTokenRecord", 26, 0, 0, 0};

  std::string token_id;

  static void fields(auto& m, auto& v) { v(m.token_id, Field("TokenId")); }
};

struct ClientQuotaRecord {
  static constexpr Schema schema{"ClientQuotaRecord", 14, 0, 0, 0};

  struct EntityData {
    std::string entity_type;
    std::optional<std::string> entity_name = std::string();

    static void fields(auto& m, auto& v) {
      v(m.entity_type, Field("EntityType"));
      v(m.entity_name, Field("EntityName"));
    }
  };

  std::vector<EntityData> entity;
  std::string key;
  double value = 0;
  bool remove = false;

  static void fields(auto& m, auto& v) {
    v(m.entity, Field("Entity"));
    v(m.key, Field("Key"));
    v(m.value, Field("Value"));
    v(m.remove, Field("Remove"));
  }
};

} // namespace beck::protocol
