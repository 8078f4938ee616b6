#pragma once

#include "base/result.h"
#include "protocol/records/security_records.h"

namespace beck::inspect {

/// A user with which a new cluster starts (KIP-900), from "MECHANISM=[KEY=VALUE,...]". The keys are
/// name, password or saltedpassword, salt and iterations. Errors repeat no part of the text.
Result<protocol::UserScramCredentialRecord> parse_initial_credential(std::string_view text);

} // namespace beck::inspect
