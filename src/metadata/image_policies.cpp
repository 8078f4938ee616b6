#include "metadata/image_builder.h"

// The records of ACLs, credentials and quotas.

namespace beck::metadata {

using security::ScramMechanism;

security::Policies& ImageBuilder::edit_policies() {
  if (!unshared_policies_) {
    image_.policies = unshared_policies_ = std::make_shared<security::Policies>(*image_.policies);
  }
  return *unshared_policies_;
}

Status ImageBuilder::replay(const protocol::AccessControlEntryRecord& record) {
  edit_policies().acls.add(record.id, security::Acl::from(record));
  return {};
}

Status ImageBuilder::replay(const protocol::RemoveAccessControlEntryRecord& record) {
  edit_policies().acls.remove(record.id);
  return {};
}

Status ImageBuilder::replay(const protocol::UserScramCredentialRecord& record) {
  edit_policies().credentials[record.name][ScramMechanism{record.mechanism}] = {
      record.salt, record.iterations, record.stored_key, record.server_key};
  return {};
}

Status ImageBuilder::replay(const protocol::RemoveUserScramCredentialRecord& record) {
  auto& credentials = edit_policies().credentials;
  credentials[record.name].erase(ScramMechanism{record.mechanism});
  if (credentials[record.name].empty()) {
    credentials.erase(record.name);
  }
  return {};
}

Status ImageBuilder::replay(const protocol::ClientQuotaRecord& record) {
  security::QuotaTable& quotas = edit_policies().quotas;
  const security::QuotaEntity entity = security::quota_entity_of(record.entity);
  if (!record.remove) {
    quotas[entity][record.key] = record.value;
  } else if (quotas[entity].erase(record.key); quotas[entity].empty()) {
    quotas.erase(entity);
  }
  return {};
}

} // namespace beck::metadata
