#include "net/connection.h"

#include <algorithm>

// A connection's shares of the memory budgets, and the pace that it must keep to hold them.

namespace beck::net {
namespace {

/// So much in each direction needs no share of a budget.
constexpr int64_t unbudgeted_bytes = 64 * kibibyte;
/// A larger buffer, which an earlier frame may have filled, is not kept without a share either.
constexpr size_t max_unbudgeted_capacity = 256 * kibibyte;
constexpr int64_t max_room_backoff_ms = 50;
/// What a connection must move in each period to keep room that others want.
constexpr int64_t pace_period_ms = 1000;
constexpr int64_t min_pace_bytes = 256 * kibibyte;
/// For how many such periods a request that has come may keep that room until it is answered.
constexpr int max_periods_in_the_way = 10;

} // namespace

bool Connection::find_room(size_t frame_size) {
  const auto size = static_cast<int64_t>(frame_size);
  if (limits_.budgets == nullptr || size <= unbudgeted_bytes ||
      (input_share_.bytes() > 0 && !has_whole_frame_)) {
    return true;
  }
  input_share_ = {};
  input_share_ =
      limits_.budgets->incoming.take(std::max(size, static_cast<int64_t>(input_->capacity())));
  has_whole_frame_ = false;
  if (input_share_.bytes() > 0) {
    room_backoff_ms_ = 0;
    return true;
  }
  waits_for_room_ = true;
  room_backoff_ms_ = std::clamp<int64_t>(2 * room_backoff_ms_, 1, max_room_backoff_ms);
  (room_timer_ ? *room_timer_ : room_timer_.emplace(loop_)).start(room_backoff_ms_, [this] {
    waits_for_room_ = false;
    update_watch();
  });
  return false;
}

void Connection::account_for_input() {
  // A request's frame may be in use until the handler resumes.
  if (has_whole_frame_ && !paused_) {
    input_share_ = {};
  }
  const auto is_unaccounted = [this] {
    return limits_.budgets != nullptr && input_ && input_share_.bytes() == 0 &&
           input_->capacity() > max_unbudgeted_capacity;
  };
  if (is_unaccounted() && !paused_ && !waits_for_room_ && !failure_) {
    find_room(next_frame_size());
  }
  if (is_unaccounted()) {
    auto small = std::make_shared<Buffer>();
    small->append(input_->view());
    loop_.return_buffer(std::exchange(input_, std::move(small)));
  }
}

void Connection::account_for_replies() {
  const int64_t held = send_queue_.held_bytes();
  if (limits_.budgets == nullptr || (held > unbudgeted_bytes && held <= output_share_.bytes())) {
    return;
  }
  output_share_ = {};
  if (held > unbudgeted_bytes) {
    output_share_ = limits_.budgets->outgoing.take(held);
    if (output_share_.bytes() == 0 && !failure_) {
      failure_ = failure("it is slow to read, and no memory is left for answers that wait");
    }
  }
}

void Connection::watch_pace() {
  if ((input_share_.bytes() == 0 && output_share_.bytes() == 0) ||
      (pace_timer_ && pace_timer_->is_running())) {
    return;
  }
  moved_bytes_ = 0;
  Timer& timer = pace_timer_ ? *pace_timer_ : pace_timer_.emplace(loop_);
  timer.start(pace_period_ms, [this, since_ms = steady_clock_ms()] {
    if (const Status paced = check_pace(since_ms); !paced && !failure_) {
      failure_ = paced.error();
    }
    if (!closed_) {
      advance();
    }
  });
}

Status Connection::check_pace(int64_t since_ms) {
  constexpr std::string_view others = "and others need the memory that it holds";
  const bool is_slow = moved_bytes_ < min_pace_bytes;
  const bool blocks_requests =
      input_share_.bytes() > 0 && limits_.budgets->incoming.is_wanted_since(since_ms);
  periods_in_the_way_ = blocks_requests && has_whole_frame_ ? periods_in_the_way_ + 1 : 0;
  if (periods_in_the_way_ >= max_periods_in_the_way) {
    return failure("its request is long in being answered, {}", others);
  }
  if (is_slow && blocks_requests && !has_whole_frame_) {
    return failure("it is slow to send its request, {}", others);
  }
  if (is_slow && output_share_.bytes() > 0 && limits_.budgets->outgoing.is_wanted_since(since_ms)) {
    return failure("it is slow to read its answers, {}", others);
  }
  return {};
}

} // namespace beck::net
