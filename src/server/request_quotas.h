#pragma once

#include "base/bytes.h"

#include <atomic>
#include <memory>

namespace beck::security {
struct Policies;
struct Principal;
class QuotaMeters;
} // namespace beck::security

namespace beck::server {

/// What one request costs its client's quotas (KIP-13, KIP-124). Any thread may use it.
class RequestQuotas {
public:
  /// A produce is charged here, for its whole frame.
  RequestQuotas(security::QuotaMeters& meters, const security::Policies& policies,
                const security::Principal& principal, ByteView frame);
  RequestQuotas(const RequestQuotas&) = delete;
  ~RequestQuotas();

  /// For a request of another node's.
  void waive() { is_waived_ = true; }
  void charge_time(int64_t microseconds);
  void charge_bytes(int64_t bytes);

  /// For how long the client is told to wait, and is not listened to.
  int32_t throttle_ms() const { return is_waived_ ? 0 : throttle_ms_.load(); }

private:
  struct Quotas;

  void throttle(int32_t delay_ms);

  security::QuotaMeters& meters_;
  std::unique_ptr<const Quotas> quotas_;
  std::atomic<bool> is_waived_ = false;
  std::atomic<int32_t> throttle_ms_ = 0;
};

} // namespace beck::server
