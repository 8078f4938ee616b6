#include "controller/remote_requests.h"

#include "base/clock.h"
#include "controller/permissions.h"
#include "net/socket.h"
#include "protocol/api/describe_quorum.h"
#include "protocol/api/envelope.h"
#include "protocol/topic_name.h"

namespace beck::controller {
namespace {

using namespace protocol;

constexpr int64_t tick_ms = 50;
/// A little under the time that clients wait by default.
constexpr int64_t usual_patience_ms = 25'000;
/// For what the broker asks while it keeps a client waiting, who is better told to try again.
constexpr int64_t short_patience_ms = 2'000;
constexpr int64_t max_hold_ms = 1'000;
constexpr int32_t max_controller_backoff_ms = 250;

template <class Request>
Result<EnvelopeRequest> wrap(const Request& request, const Caller& caller) {
  const RequestHeader header{Request::schema.key, caller.version, 0, caller.client_id};
  BECK_ASSIGN(Bytes start, encode(header, request_header_version(Request::schema, caller.version)));
  BECK_ASSIGN(Bytes whole, encode(request, caller.version, std::move(start)));
  const security::Principal& who = *caller.principal;
  const DefaultPrincipalData named{who.name.substr(0, who.name.find(':')), std::string(who.user())};
  BECK_ASSIGN(Bytes principal, encode_versioned(named, 0));
  return EnvelopeRequest{std::move(whole), std::move(principal), net::address_bytes(who.host)};
}

template <class Request>
void send_over(net::EventLoop& loop, rpc::BrokerConnection& connection,
               const Exchange<Request>& exchange, rpc::Done<typename Request::Response> done) {
  using Response = typename Request::Response;
  if (!exchange.caller) {
    connection.send(exchange.request, std::move(done));
    return;
  }
  Result<EnvelopeRequest> envelope = wrap(exchange.request, *exchange.caller);
  if (!envelope) {
    loop.post([done = std::move(done), error = envelope.error()] { done(error); });
    return;
  }
  connection.send(*std::move(envelope), [done = std::move(done),
                                         version = exchange.caller->version](
                                            Result<EnvelopeResponse> outer) {
    if (!outer) {
      done(outer.error());
    } else if (outer->error_code != ErrorCode::none) {
      done(failure(outer->error_code, "the controller answers {}", error_name(outer->error_code)));
    } else {
      done(decode_response<Response>(outer->response_data.value_or(""), version, 0));
    }
  });
}

/// Why the request should go again, if it should.
template <class Response>
std::optional<std::string> cause_to_retry(const Result<Response>& answer) {
  if (!answer) {
    const ErrorCode code = answer.code();
    return code == ErrorCode::network_exception || code == ErrorCode::request_timed_out ||
                   code == ErrorCode::not_controller
               ? std::optional(answer.error().message)
               : std::nullopt;
  }
  if constexpr (requires { answer->error_code; }) {
    if (answer->error_code == ErrorCode::not_controller) {
      return "the controller is no longer active";
    }
  }
  return std::nullopt;
}

} // namespace

RemoteRequests::RemoteRequests(net::EventLoop& loop, NodeId self,
                               const config::BrokerSettings& settings,
                               const security::ClientSecurity& security,
                               Callback<void(AnyExchange)> serve_here)
    : loop_(loop), serve_here_(std::move(serve_here)), timer_(loop) {
  settings_.fill({.client_id = std::to_string(self.value),
                  .reconnect_backoff_max_ms = max_controller_backoff_ms,
                  .security = security});
  settings_[membership].request_timeout_ms =
      static_cast<int32_t>(settings.get(config::key::broker_session_timeout_ms) / 2);
}

void RemoteRequests::send(AnyExchange exchange) {
  std::visit([this](auto& each) { take(std::move(each)); }, exchange);
  transmit_waiting();
}

template <class Request> void RemoteRequests::take(Exchange<Request> taken) {
  constexpr Line line = is_one_of<Request, BrokerRegistrationRequest, BrokerHeartbeatRequest>
                            ? membership
                        : is_one_of<Request, AlterPartitionRequest, AllocateProducerIdsRequest,
                                    AssignReplicasToDirsRequest, ControllerRegistrationRequest>
                            ? partitions
                            : admin;
  const bool is_pressing = (!taken.caller || taken.caller->is_auto_creation) &&
                           is_one_of<Request, CreateTopicsRequest, AllocateProducerIdsRequest>;
  const uint64_t id = ++last_id_;
  const auto exchange = std::make_shared<Exchange<Request>>(std::move(taken));
  errands_.emplace(
      id, Errand{line, steady_clock_ms() + (is_pressing ? short_patience_ms : usual_patience_ms),
                 [this, id, exchange] { transmit(id, exchange); },
                 [exchange](const Error& error) { exchange->done(error); }});
}

template <class Request>
void RemoteRequests::transmit(uint64_t id, const std::shared_ptr<Exchange<Request>>& exchange) {
  using Answer = Result<typename Request::Response>;
  const Line line = errands_.at(id).line;
  // This node's own controller has told the listener of a change before it answers.
  const auto on_answer = [this, id, exchange, lags = line == admin && !leads_](Answer answer) {
    if (!conclude(id, cause_to_retry(answer))) {
      return;
    }
    if (lags && answer) {
      hold([exchange, answer = std::move(answer)]() mutable { exchange->done(std::move(answer)); });
    } else {
      exchange->done(std::move(answer));
    }
  };
  if (!leads_) {
    send_over(loop_, connection(line), *exchange, on_answer);
    return;
  }
  serve_here_(Exchange<Request>{exchange->request,
                                [&loop = loop_, on_answer](Answer answer) {
                                  loop.post([on_answer, answer = std::move(answer)]() mutable {
                                    on_answer(std::move(answer));
                                  });
                                },
                                exchange->caller});
}

bool RemoteRequests::conclude(uint64_t id, std::optional<std::string> cause) {
  const auto errand = errands_.find(id);
  if (errand == errands_.end()) {
    return false;
  }
  if (cause) {
    errand->second.is_sent = false;
    errand->second.last_failure = *std::move(cause);
    return false;
  }
  errands_.erase(errand);
  return true;
}

void RemoteRequests::hold(Task release) {
  const uint64_t id = ++last_id_;
  held_.emplace(id, Held{Offset(), steady_clock_ms() + max_hold_ms, std::move(release)});
  connection(admin).send(DescribeQuorumRequest{{{std::string(metadata_topic), {{0}}}}},
                         [this, id](const Result<DescribeQuorumResponse>& quorum) {
                           const auto held = held_.find(id);
                           if (held == held_.end()) {
                             return;
                           }
                           const bool tells = quorum && !quorum->topics.empty() &&
                                              !quorum->topics[0].partitions.empty();
                           held->second.until =
                               tells ? quorum->topics[0].partitions[0].high_watermark : Offset(0);
                           release_due();
                         });
}

void RemoteRequests::on_leader(const std::optional<Address>& address) {
  if (address == leader_ && leads_ == !address) {
    return;
  }
  leader_ = address;
  leads_ = !address;
  for (auto& connection : connections_) {
    connection.reset();
  }
  for (auto& [id, errand] : errands_) {
    errand.is_sent = false;
  }
  transmit_waiting();
}

void RemoteRequests::on_commit(Offset end) {
  observed_end_ = end;
  release_due();
}

rpc::BrokerConnection& RemoteRequests::connection(Line line) {
  BECK_INVARIANT(leader_);
  std::optional<rpc::BrokerConnection>& slot = connections_[line];
  return slot ? *slot : slot.emplace(loop_, *leader_, settings_[line]);
}

void RemoteRequests::transmit_waiting() {
  for (auto& [id, errand] : errands_) {
    if ((leader_ || leads_) && !std::exchange(errand.is_sent, true)) {
      errand.transmit();
    }
  }
  if (!timer_.is_running() && !(errands_.empty() && held_.empty())) {
    timer_.start(tick_ms, [this] { tick(); });
  }
}

void RemoteRequests::release_due() {
  const int64_t now_ms = steady_clock_ms();
  std::erase_if(held_, [&](const auto& entry) {
    const Held& held = entry.second;
    const bool is_due =
        now_ms >= held.deadline_ms || (held.until.is_set() && held.until <= observed_end_);
    if (is_due) {
      held.release();
    }
    return is_due;
  });
}

void RemoteRequests::tick() {
  const int64_t now_ms = steady_clock_ms();
  std::erase_if(errands_, [&](const auto& entry) {
    const Errand& errand = entry.second;
    // This node's own controller answers, or else is deposed.
    const bool is_over = now_ms >= errand.deadline_ms && !(leads_ && errand.is_sent);
    if (is_over) {
      errand.give_up(failure(ErrorCode::request_timed_out, "the controllers gave no answer: {}",
                             errand.is_sent ? "the active one is silent" : errand.last_failure));
    }
    return is_over;
  });
  release_due();
  transmit_waiting();
}

} // namespace beck::controller
