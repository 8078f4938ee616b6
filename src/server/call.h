#pragma once

#include "protocol/first_error.h"
#include "protocol/framing.h"
#include "server/request_context.h"

namespace beck::server {

/// One request, for its handler to answer now or later, from any thread. It ends with one call of
/// reply() or fail(). `Services` are the parts of the node that the handler may use.
template <class Request, class Services> struct Call : RequestContext {
  using Response = typename Request::Response;

  const Services& services;
  Request request;
  /// Set by a guard, to add what it has refused and take out what may not be seen.
  Callback<void(Response&)> amend;

  void reply(const Response& response) {
    if (!amend && !quotas) {
      encode_and_send(response);
      return;
    }
    Response amended = response;
    if (amend) {
      amend(amended);
    }
    if (quotas) {
      apply_quotas(amended);
    }
    encode_and_send(amended);
  }

private:
  void apply_quotas(Response& response) const {
    if constexpr (requires { response.responses[0].partitions[0].records; }) {
      int64_t bytes = 0;
      for (const auto& topic : response.responses) {
        for (const auto& partition : topic.partitions) {
          bytes += partition.records.size();
        }
      }
      quotas->charge_bytes(bytes);
    }
    if constexpr (requires { response.throttle_time_ms; }) {
      response.throttle_time_ms = std::max(response.throttle_time_ms, quotas->throttle_ms());
    }
  }

  void encode_and_send(const Response& response) {
    send(protocol::encode_response(response, version(), header.correlation_id),
         protocol::first_error_in(response));
  }
};

} // namespace beck::server
