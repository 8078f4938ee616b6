#include "inspect/initial_credential.h"

#include "base/base64.h"
#include "base/text.h"
#include "metadata/image_records.h"
#include "security/scram.h"

#include <algorithm>

namespace beck::inspect {
namespace {

using security::ScramMechanism;

constexpr std::string_view known_keys[] = {"name", "password", "saltedpassword", "salt",
                                           "iterations"};

/// As in Kafka, quotes around a value are dropped, but do not keep its commas.
Result<Properties> parse_parts(std::string_view text) {
  Properties parts;
  for (const std::string_view part : split(text.substr(0, text.find_last_not_of(',') + 1), ',')) {
    const size_t equals = part.find('=');
    const std::string_view key = part.substr(0, equals);
    if (equals == std::string_view::npos || std::ranges::count(known_keys, key) == 0) {
      return failure("each part must start with name=, password=, saltedpassword=, salt= or "
                     "iterations=, and no value can hold a comma");
    }
    const std::string_view value = part.substr(equals + 1);
    const bool is_quoted = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
    parts[std::string(key)] = is_quoted ? value.substr(1, value.size() - 2) : value;
  }
  return parts;
}

Result<Bytes> decode_part(const Properties& parts, const std::string& key) {
  auto bytes = decode_base64(parts.at(key));
  if (!bytes || bytes->empty()) {
    return failure("{} must be in base64, and not empty", key);
  }
  return *std::move(bytes);
}

Result<security::ScramKeys> derive_keys(ScramMechanism mechanism, const Properties& parts) {
  using security::max_scram_iterations;
  using security::min_scram_iterations;
  const int32_t iterations = parts.contains("iterations")
                                 ? parse_number<int32_t>(parts.at("iterations")).value_or(0)
                                 : min_scram_iterations;
  if (iterations < min_scram_iterations || iterations > max_scram_iterations) {
    return failure("iterations must be from {} to {}", min_scram_iterations, max_scram_iterations);
  }
  Bytes salt = security::new_nonce();
  if (parts.contains("salt")) {
    BECK_ASSIGN(salt, decode_part(parts, "salt"));
  }
  Bytes salted;
  if (const auto password = parts.find("password"); password != parts.end()) {
    if (password->second.empty()) {
      return failure("the password is empty");
    }
    salted = salt_password(mechanism, password->second, salt, iterations);
  } else if (parts.contains("saltedpassword") && parts.contains("salt")) {
    BECK_ASSIGN(salted, decode_part(parts, "saltedpassword"));
  } else {
    return failure("it needs a password, or a saltedpassword with its salt");
  }
  return security::ScramKeys::from(mechanism, std::move(salt), iterations, salted);
}

} // namespace

Result<protocol::UserScramCredentialRecord> parse_initial_credential(std::string_view text) {
  text = trim(text);
  const size_t opening = text.find("=[");
  const auto mechanism = security::scram_mechanism_named(text.substr(0, opening));
  if (!mechanism || !text.ends_with(']')) {
    return failure("write SCRAM-SHA-256=[name=NAME,password=SECRET], or so with SCRAM-SHA-512");
  }
  text.remove_prefix(opening + 2);
  text.remove_suffix(1);
  BECK_ASSIGN(Properties parts, parse_parts(text));
  if (parts["name"].empty()) {
    return failure("it needs a name");
  }
  BECK_ASSIGN(const security::ScramKeys keys, derive_keys(*mechanism, parts));
  return metadata::record_of(parts["name"], *mechanism, keys);
}

} // namespace beck::inspect
