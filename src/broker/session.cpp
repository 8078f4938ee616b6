#include "broker/session.h"

#include "base/logging.h"

#include <chrono>

namespace beck::broker {
namespace {

/// A client that leaves this much unread gets no more requests handled until it catches up.
constexpr int64_t max_queued_reply_bytes = 256 * kibibyte;

} // namespace

ReplySlot::~ReplySlot() {
  if (!watch_.expired()) {
    finish(failure("its request could not be completed"));
  }
}

void ReplySlot::finish(Result<Outgoing> frame, ErrorCode code) {
  const Lifetime::Watch watch = std::exchange(watch_, {});
  if (watch.expired()) {
    return;
  }
  if (std::this_thread::get_id() == loop_thread_) {
    session_->finish(std::move(frame), code);
    return;
  }
  loop_->post([session = session_, watch, code, frame = std::move(frame)]() mutable {
    if (!watch.expired()) {
      session->finish(std::move(frame), code);
    }
  });
}

void ReplySlot::keep(std::shared_ptr<const void> work) {
  session_->work_ = std::move(work);
}

std::shared_ptr<const void> ReplySlot::retain_frame() {
  // The session holds it too, so that the connection never reuses a buffer that another thread
  // has only just let go of.
  keep(session_->connection_.retain_frame());
  return session_->work_;
}

Session::Session(net::EventLoop& loop, Descriptor socket, Peer peer, const Frontend& frontend,
                 Login::Policy policy, Callback<Login::Policy()> latest_policy,
                 Callback<void(Session&)> on_end)
    : loop_(loop), frontend_(frontend), policy_(std::move(policy)),
      peer_(std::make_shared<Peer>(std::move(peer))), on_end_(std::move(on_end)),
      connection_(loop, std::move(socket), *this,
                  {policy_->has_sasl() ? policy_->max_login_bytes : policy_->max_request_bytes,
                   max_queued_reply_bytes, &frontend.defences.budgets},
                  policy_->tls.get()),
      login_(policy_->has_sasl() ? std::make_unique<Login>(std::move(latest_policy)) : nullptr),
      is_identified_(!login_ && !policy_->tls), idle_since_ms_(steady_clock_ms()),
      idle_timer_(loop) {
  if (is_identified_ || policy_->setup_timeout_ms <= 0) {
    watch_idleness();
    return;
  }
  idle_timer_.start(policy_->setup_timeout_ms, [this] {
    if (is_identified_ || (!login_ && !connection_.is_shaking_hands())) {
      watch_idleness();
    } else {
      end(fmt::format("it has not authenticated within {} ms", policy_->setup_timeout_ms));
    }
  });
}

void Session::on_frame(MutableBytes bytes) {
  connection_.pause();
  idle_since_ms_.reset();
  const ByteView frame = view_of(bytes);
  const auto image = frontend_.image();
  if (!authenticate(frame, *image->policies)) {
    return;
  }
  Defences& defences = frontend_.defences;
  if (defences.traffic) {
    exchange_ = Traffic::begin(ByteReader(frame).read<int16_t>(), std::ssize(frame));
  }
  Arrival arrival{peer_, {}, ReplySlot(*this, loop_, lifetime_.watch())};
  if (defences.authorizer.is_enabled()) {
    arrival.access = defences.authorizer.access_of(
        peer_->principal, image->feature_levels.empty() ? nullptr : image->policies);
  }
  if (!frontend_.has_quotas || image->policies->quotas.empty()) {
    frontend_.on_request(std::move(arrival), frame);
    return;
  }
  using namespace std::chrono;
  const auto bill =
      std::make_shared<Bill>(defences.meters, *image->policies, *peer_->principal, frame);
  arrival.bill = bill_ = bill;
  const auto start = steady_clock::now();
  frontend_.on_request(std::move(arrival), frame);
  bill->charge_time(duration_cast<microseconds>(steady_clock::now() - start).count());
}

bool Session::authenticate(ByteView frame, const security::Policies& policies) {
  if (login_) {
    std::optional<Login::Turn> turn = login_->take(frame, policies, steady_clock_ms());
    if (!turn) {
      return true;
    }
    if (turn->refusal) {
      if (const auto& traffic = frontend_.defences.traffic) {
        ++traffic->failed_logins;
      }
      end(turn->refusal->message, policy_->refusal_delay_ms, std::move(turn->reply));
      return false;
    }
    if (const auto& user = login_->user(); user && !is_identified_) {
      become(*user);
    }
    finish(std::move(turn->reply));
    return false;
  }
  if (!is_identified_) {
    const auto subject = connection_.peer_name();
    const auto user = subject ? policy_->mapping.user_for(*subject) : "ANONYMOUS";
    if (!user) {
      end(fmt::format("none of ssl.principal.mapping.rules matches '{}'", subject.value_or("")));
      return false;
    }
    become(*user);
  }
  return true;
}

void Session::become(const std::string& user) {
  is_identified_ = true;
  connection_.set_max_frame_bytes(policy_->max_request_bytes);
  auto peer = std::make_shared<Peer>(*peer_);
  peer->principal = std::make_shared<security::Principal>(
      security::Principal{"User:" + user, peer_->principal->host});
  peer_ = std::move(peer);
  watch_idleness();
}

void Session::finish(Result<Outgoing> frame, ErrorCode code) {
  work_.reset();
  if (!frame) {
    end(frame.error().message);
    return;
  }
  if (const auto& traffic = frontend_.defences.traffic) {
    traffic->finish(std::exchange(exchange_, {}), frame->size(), code);
  }
  if (!frame->bytes.empty()) {
    connection_.send(*std::move(frame));
  }
  const int32_t throttle_ms = bill_ ? std::exchange(bill_, nullptr)->throttle_ms() : 0;
  idle_since_ms_ = steady_clock_ms() + throttle_ms;
  if (throttle_ms > 0) {
    if (const auto& traffic = frontend_.defences.traffic) {
      ++traffic->throttled_requests;
    }
    connection_.release_frame();
    delay_timer_.emplace(loop_).start(throttle_ms, [this] { connection_.resume(); });
  } else {
    connection_.resume();
  }
}

void Session::watch_idleness() {
  const int64_t limit_ms = std::min<int64_t>(policy_->max_idle_ms, INT64_MAX / 2);
  const int64_t idle_ms = idle_since_ms_ ? steady_clock_ms() - *idle_since_ms_ : 0;
  if (limit_ms <= 0) {
    idle_timer_.cancel();
  } else if (idle_ms < limit_ms) {
    idle_timer_.start(limit_ms - idle_ms, [this] { watch_idleness(); });
  } else {
    end("");
  }
}

/// Later, so that the answers to its earlier requests are written first. No cause is no news.
void Session::end(const std::string& cause, int64_t delay_ms, Outgoing last_words) {
  if (!cause.empty()) {
    note_closing(cause);
  }
  connection_.pause();
  idle_timer_.cancel();
  delay_timer_.emplace(loop_).start(delay_ms, [this, words = std::move(last_words)]() mutable {
    if (!words.bytes.empty()) {
      connection_.send(std::move(words));
    }
    std::exchange(on_end_, {})(*this);
  });
}

/// Anyone who can connect can cause this, so not every one is logged.
void Session::note_closing(const std::string& cause) {
  if (const auto& traffic = frontend_.defences.traffic) {
    ++traffic->dropped_connections;
  }
  constexpr double per_second = 10;
  constexpr int64_t burst_ms = 10'000;
  static security::QuotaMeters warnings(burst_ms);
  if (warnings.admit({per_second, ""}, 1, steady_clock_ms())) {
    log_warning("closing a connection from {}: {}", peer_->principal->host, cause);
  }
}

void Session::on_closed(const Error& reason) {
  if (reason.code != ErrorCode::network_exception) {
    note_closing(reason.message);
  }
  std::exchange(on_end_, {})(*this);
}

} // namespace beck::broker
