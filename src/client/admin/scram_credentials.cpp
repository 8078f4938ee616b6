#include "client/admin/scram_credentials.h"

#include "base/text.h"
#include "protocol/api/alter_user_scram_credentials.h"
#include "protocol/api/describe_user_scram_credentials.h"

namespace beck::client {
namespace {

Result<CredentialsByUser> describe_at(Admin& admin, const Route& route,
                                      const std::optional<std::string>& user) {
  constexpr std::string_view what = "cannot get the SCRAM credentials";
  protocol::DescribeUserScramCredentialsRequest request;
  if (user) {
    request.users->push_back({*user});
  }
  BECK_ASSIGN(const auto response, admin.send(route, request));
  BECK_TRY(check(response.error_code, what, response.error_message));
  CredentialsByUser found;
  for (const auto& result : response.results) {
    if (result.error_code != ErrorCode::resource_not_found) {
      BECK_TRY(check(result.error_code, what, result.error_message));
    }
    for (const auto& info : result.credential_infos) {
      found[result.user].push_back({ScramMechanism{info.mechanism}, info.iterations});
    }
  }
  return found;
}

/// A new password in place of an old one does not show.
void await_changes(Admin& admin, const std::string& user, const std::vector<ScramCredential>& set,
                   const std::vector<ScramMechanism>& remove) {
  admin.await_propagation([&](NodeId node) -> Result<bool> {
    BECK_ASSIGN(CredentialsByUser found, describe_at(admin, Route::to(node), user));
    std::map<ScramMechanism, int32_t> shown;
    for (const ScramCredential& credential : found[user]) {
      shown[credential.mechanism] = credential.iterations;
    }
    return std::ranges::none_of(remove,
                                [&](auto mechanism) { return shown.contains(mechanism); }) &&
           std::ranges::all_of(
               set, [&](auto& each) { return shown[each.mechanism] == each.iterations; });
  });
}

} // namespace

Result<ScramCredential> ScramCredential::parse(ScramMechanism mechanism, std::string_view text) {
  constexpr std::string_view iterations_key = "iterations=";
  constexpr std::string_view password_key = "password=";
  if (text.starts_with('[') && text.ends_with(']')) { // A file's value still has them.
    text = text.substr(1, text.size() - 2);
  }
  std::optional<int32_t> iterations = -1;
  if (const size_t comma = text.find(','); text.starts_with(iterations_key) && comma != text.npos) {
    iterations = parse_number<int32_t>(text.substr(0, comma).substr(iterations_key.size()));
    text.remove_prefix(comma + 1);
  }
  if (!iterations || !text.starts_with(password_key) || text == password_key) {
    return failure("write {0}=[password=SECRET] or {0}=[iterations=N,password=SECRET]",
                   name_of(mechanism));
  }
  const int32_t count = *iterations == -1 ? security::min_scram_iterations : *iterations;
  if (count < security::min_scram_iterations || count > security::max_scram_iterations) {
    return failure("{} takes {} to {} iterations, not {}", name_of(mechanism),
                   security::min_scram_iterations, security::max_scram_iterations, count);
  }
  return ScramCredential{mechanism, count, std::string(text.substr(password_key.size()))};
}

Result<CredentialsByUser> describe_scram_credentials(Admin& admin,
                                                     const std::optional<std::string>& user) {
  return admin.retry_for_value([&] { return describe_at(admin, Route::any(), user); });
}

Status alter_scram_credentials(Admin& admin, const std::string& user,
                               const std::vector<ScramCredential>& set,
                               const std::vector<ScramMechanism>& remove) {
  protocol::AlterUserScramCredentialsRequest request;
  for (const ScramMechanism mechanism : remove) {
    request.deletions.push_back({user, static_cast<int8_t>(mechanism)});
  }
  for (const ScramCredential& credential : set) {
    const std::string salt = security::new_nonce();
    const Bytes salted =
        salt_password(credential.mechanism, credential.password, salt, credential.iterations);
    request.upsertions.push_back(
        {user, static_cast<int8_t>(credential.mechanism), credential.iterations, salt, salted});
  }
  BECK_TRY(admin.call(Route::controller(), request, [&](const auto& response) -> Status {
    for (const auto& result : response.results) {
      BECK_TRY(check(result.error_code, fmt::format("cannot change the credentials of '{}'", user),
                     result.error_message));
    }
    return {};
  }));
  await_changes(admin, user, set, remove);
  return {};
}

} // namespace beck::client
