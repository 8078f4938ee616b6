#include "security/scram.h"

#include "base/base64.h"
#include "base/text.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

namespace beck::security {
namespace {

const EVP_MD* hash_of(ScramMechanism mechanism) {
  return mechanism == ScramMechanism::sha_256 ? EVP_sha256() : EVP_sha512();
}

const unsigned char* source(ByteView bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.empty() ? "" : bytes.data());
}

/// `fill(target)` is a call of OpenSSL's, which fails only for want of memory.
Bytes filled(int size, const auto& fill) {
  Bytes bytes(size, '\0');
  const bool is_done = fill(reinterpret_cast<unsigned char*>(bytes.data()));
  BECK_INVARIANT(is_done);
  return bytes;
}

Bytes digest(ScramMechanism mechanism, ByteView bytes) {
  const EVP_MD* hash = hash_of(mechanism);
  return filled(EVP_MD_size(hash), [&](unsigned char* target) {
    return EVP_Digest(source(bytes), bytes.size(), target, nullptr, hash, nullptr) == 1;
  });
}

Bytes hmac(ScramMechanism mechanism, ByteView key, ByteView bytes) {
  const EVP_MD* hash = hash_of(mechanism);
  return filled(EVP_MD_size(hash), [&](unsigned char* target) {
    return HMAC(hash, source(key), static_cast<int>(key.size()), source(bytes), bytes.size(),
                target, nullptr) != nullptr;
  });
}

/// They are of one length.
Bytes exclusive_or(Bytes left, ByteView right) {
  for (size_t i = 0; i < left.size(); ++i) {
    left[i] = static_cast<char>(left[i] ^ right[i]);
  }
  return left;
}

Bytes client_key(ScramMechanism mechanism, ByteView salted_password) {
  return hmac(mechanism, salted_password, "Client Key");
}

} // namespace

std::string_view name_of(ScramMechanism mechanism) {
  switch (mechanism) {
  case ScramMechanism::sha_256:
    return "SCRAM-SHA-256";
  case ScramMechanism::sha_512:
    return "SCRAM-SHA-512";
  }
  return "UNKNOWN";
}

std::optional<ScramMechanism> scram_mechanism_named(std::string_view name) {
  for (const ScramMechanism mechanism : {ScramMechanism::sha_256, ScramMechanism::sha_512}) {
    if (name == name_of(mechanism)) {
      return mechanism;
    }
  }
  return std::nullopt;
}

Bytes salt_password(ScramMechanism mechanism, std::string_view password, ByteView salt,
                    int32_t iterations) {
  const EVP_MD* hash = hash_of(mechanism);
  return filled(EVP_MD_size(hash), [&](unsigned char* target) {
    return PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), source(salt),
                             static_cast<int>(salt.size()), iterations, hash, EVP_MD_size(hash),
                             target) == 1;
  });
}

ScramKeys ScramKeys::from(ScramMechanism mechanism, Bytes salt, int32_t iterations,
                          ByteView salted_password) {
  return {std::move(salt), iterations, digest(mechanism, client_key(mechanism, salted_password)),
          hmac(mechanism, salted_password, "Server Key")};
}

Bytes client_proof(ScramMechanism mechanism, ByteView salted_password, ByteView exchange) {
  const Bytes key = client_key(mechanism, salted_password);
  return exclusive_or(hmac(mechanism, digest(mechanism, key), exchange), key);
}

bool is_proof(ScramMechanism mechanism, const ScramKeys& keys, ByteView exchange, ByteView proof) {
  const Bytes signature = hmac(mechanism, keys.stored_key, exchange);
  return proof.size() == signature.size() &&
         are_same_secret(digest(mechanism, exclusive_or(signature, proof)), keys.stored_key);
}

Bytes server_signature(ScramMechanism mechanism, const ScramKeys& keys, ByteView exchange) {
  return hmac(mechanism, keys.server_key, exchange);
}

std::optional<std::string_view> scram_attribute(std::string_view message, std::string_view key) {
  for (const std::string_view part : split(message, ',')) {
    if (part.starts_with(key) && part.substr(key.size()).starts_with('=')) {
      return part.substr(key.size() + 1);
    }
  }
  return std::nullopt;
}

std::string new_nonce() {
  constexpr int size = 18;
  std::string nonce;
  append_base64(nonce,
                filled(size, [](unsigned char* target) { return RAND_bytes(target, size) == 1; }),
                Base64::url);
  return nonce;
}

bool are_same_secret(ByteView left, ByteView right) {
  const Bytes first = digest(ScramMechanism::sha_256, left);
  return CRYPTO_memcmp(first.data(), digest(ScramMechanism::sha_256, right).data(), first.size()) ==
         0;
}

} // namespace beck::security
