#include "controller/decisions.h"
#include "metadata/image_records.h"

#include <algorithm>

// Setting and removing SCRAM credentials (KIP-554).

namespace beck::controller {
namespace {

using CredentialsRequest = protocol::AlterUserScramCredentialsRequest;
using security::ScramMechanism;

Result<ScramMechanism> mechanism_of(const DecisionContext& situation, const auto& change) {
  if (situation.metadata_version() < metadata::metadata_version::scram) {
    return failure(ErrorCode::unsupported_version,
                   "SCRAM needs a metadata.version of 3.5-IV2 or later");
  }
  if (change.name.empty()) {
    return failure(ErrorCode::unacceptable_credential, "a user needs a name");
  }
  const ScramMechanism mechanism{change.mechanism};
  if (!security::scram_mechanism_named(name_of(mechanism))) {
    return failure(ErrorCode::unsupported_sasl_mechanism, "{} is no SCRAM mechanism",
                   change.mechanism);
  }
  return mechanism;
}

Result<metadata::Record> record_for(const DecisionContext& situation,
                                    const CredentialsRequest::ScramCredentialDeletion& change) {
  BECK_ASSIGN(const ScramMechanism mechanism, mechanism_of(situation, change));
  const auto& credentials = situation.image.policies->credentials;
  if (const auto known = credentials.find(change.name);
      known == credentials.end() || !known->second.contains(mechanism)) {
    return failure(ErrorCode::resource_not_found, "the user has no password for {}",
                   name_of(mechanism));
  }
  return protocol::RemoveUserScramCredentialRecord{change.name, change.mechanism};
}

Result<metadata::Record> record_for(const DecisionContext& situation,
                                    const CredentialsRequest::ScramCredentialUpsertion& change) {
  BECK_ASSIGN(const ScramMechanism mechanism, mechanism_of(situation, change));
  if (change.iterations < security::min_scram_iterations ||
      change.iterations > security::max_scram_iterations) {
    return failure(ErrorCode::unacceptable_credential, "a password takes {} to {} iterations",
                   security::min_scram_iterations, security::max_scram_iterations);
  }
  constexpr size_t max_salt_bytes = 1024;
  if (change.salted_password.empty() || change.salt.size() > max_salt_bytes) {
    return failure(ErrorCode::unacceptable_credential,
                   "a credential needs a salted password, and a salt of up to {} bytes",
                   max_salt_bytes);
  }
  return metadata::record_of(
      change.name, mechanism,
      security::ScramKeys::from(mechanism, change.salt, change.iterations, change.salted_password));
}

} // namespace

Decision<protocol::AlterUserScramCredentialsResponse> decide(const DecisionContext& situation,
                                                             const CredentialsRequest& request) {
  std::map<std::string, Result<metadata::Record>> by_user;
  const auto add = [&](const auto& change) {
    const auto [entry, is_first] = by_user.try_emplace(change.name, record_for(situation, change));
    if (!is_first && entry->second) {
      entry->second = failure(ErrorCode::duplicate_resource, "the request names the user twice");
    }
  };
  std::ranges::for_each(request.deletions, add);
  std::ranges::for_each(request.upsertions, add);
  Decision<protocol::AlterUserScramCredentialsResponse> decision;
  for (auto& [user, record] : by_user) {
    decision.response.results.push_back({user});
    set_outcome(decision.response.results.back(), record ? Status() : record.error());
    if (record) {
      decision.records.push_back(*std::move(record));
    }
  }
  return decision;
}

} // namespace beck::controller
