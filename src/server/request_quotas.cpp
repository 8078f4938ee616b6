#include "server/request_quotas.h"

#include "base/byte_reader.h"
#include "base/clock.h"
#include "protocol/api/produce.h"
#include "security/access.h"
#include "security/quotas.h"

namespace beck::server {

using namespace security;

namespace {

/// As in Kafka, a costly request holds its client up for a second at most.
constexpr int32_t max_time_throttle_ms = 1000;

/// It follows the key, the version and the correlation id.
std::string_view client_id_in(ByteView frame) {
  constexpr size_t start = 10;
  const int16_t length =
      frame.size() >= start ? load_big_endian<int16_t>(&frame[start - 2]) : int16_t{0};
  return length > 0 ? frame.substr(start, length) : "";
}

} // namespace

struct RequestQuotas::Quotas {
  std::optional<Quota> time;
  std::optional<Quota> bytes;
};

RequestQuotas::RequestQuotas(QuotaMeters& meters, const Policies& policies,
                             const Principal& principal, ByteView frame)
    : meters_(meters) {
  const auto find = [&](std::string_view key) {
    return find_quota(policies.quotas, key, principal.user(), client_id_in(frame));
  };
  const bool is_produce = ByteReader(frame).read<int16_t>() == protocol::ProduceRequest::schema.key;
  quotas_ = std::make_unique<Quotas>(
      Quotas{find(quota_key::request_percentage),
             find(is_produce ? quota_key::produced_bytes : quota_key::fetched_bytes)});
  if (quotas_->time) {
    throttle(std::min(meters_.charge(*quotas_->time, 0, steady_clock_ms()), max_time_throttle_ms));
  }
  if (is_produce) {
    charge_bytes(std::ssize(frame));
  }
}

RequestQuotas::~RequestQuotas() = default;

void RequestQuotas::charge_time(int64_t microseconds) {
  constexpr double microseconds_per_percent = 10'000;
  if (quotas_->time && !is_waived_) {
    const double amount = static_cast<double>(microseconds) / microseconds_per_percent;
    // It is for the next request to wait out, as this one's answer may have gone already.
    meters_.charge(*quotas_->time, amount, steady_clock_ms());
  }
}

void RequestQuotas::charge_bytes(int64_t bytes) {
  if (quotas_->bytes && !is_waived_) {
    throttle(meters_.charge(*quotas_->bytes, static_cast<double>(bytes), steady_clock_ms()));
  }
}

void RequestQuotas::throttle(int32_t delay_ms) {
  if (delay_ms > throttle_ms_) {
    throttle_ms_ = delay_ms;
  }
}

} // namespace beck::server
