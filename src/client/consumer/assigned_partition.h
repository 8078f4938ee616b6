#pragma once

#include "client/consumer/record_cursor.h"
#include "client/consumer/tail_search.h"

namespace beck::client {

/// One partition for one period of being assigned. Records pass three marks in turn: fetched from
/// the broker, taken by the caller, and confirmed by the caller as dealt with. Whatever refers to
/// an earlier period holds that period's object, and so cannot disturb a later one.
struct AssignedPartition {
  TopicPartition name;
  /// Its records are no longer handed out: it is being given up, or has been.
  bool is_revoked = false;

  /// The topic of the last fetch that was answered, and of the last that was sent.
  Uuid topic_id;
  Uuid asked_topic_id;

  /// Unset while the start is being looked up.
  Position fetched;
  Position taken;
  Position confirmed;
  int64_t taken_count = 0;
  int64_t confirmed_count = 0;
  /// taken_count at the last checkpoint.
  int64_t checkpoint_count = 0;

  /// The start was given as an offset, which no fetch has tried yet.
  bool is_start_untried = false;
  /// While `fetched` is unset: a time, or one of protocol::offset_query.
  int64_t start_query = 0;
  /// An offset that was out of range. The start that is looked up counts only if it is later.
  Offset missed_offset;
  /// The latest offset from before a lookup by time, for when no record is that new.
  Offset start_fallback;
  /// While it is set, the start is this many records before the end, and is still to be found.
  std::optional<int64_t> tail_count;
  /// Start::nearest, until the start is found.
  Offset nearest_start;
  /// While it is set, what is fetched is only counted.
  std::optional<TailSearch> tail_search;
  /// Records are passed over until one is as late as this.
  int64_t since_ms = INT64_MIN;

  /// Nothing from here on is read.
  Offset end{INT64_MAX};
  /// The latest offset is to be looked up, and to become the end.
  bool wants_end = false;
  /// The end was that of an earlier topic, so the lookup only serves to report the new one.
  bool has_lost_end = false;
  /// The first record as late as this becomes the end.
  std::optional<int64_t> until_ms;

  /// How far the leader could be read at the last fetch.
  Offset readable_end;

  /// The last stable offset, while that is below the high watermark and holds the reader back.
  struct OpenTransaction {
    Offset offset;
    int64_t seen_since_ms = 0;
  };
  OpenTransaction open_transaction;
  bool has_reported_transaction = false;

  /// Whether the last fetch was answered in a version that tells of no truncation.
  bool must_ask_about_truncation = false;
  /// With such a leader: whether `fetched` is to be checked before the next fetch, or just has
  /// been.
  enum class TruncationCheck : uint8_t { none, wanted, done };
  TruncationCheck truncation_check = TruncationCheck::none;

  bool has_request = false;
  int64_t retry_at_ms = 0;
  bool is_paused = false;
  /// When it last gave records, as a count. Those that have waited longest are asked for first.
  int64_t last_served = 0;
  /// Why the last request for it failed.
  std::optional<Error> last_error;

  bool has_end() const { return end != Offset(INT64_MAX); }
  bool needs_lookup() const { return !fetched.offset.is_set() || wants_end; }
  bool can_check_truncation() const { return must_ask_about_truncation && fetched.epoch.is_set(); }
  bool needs_truncation_check() const {
    return can_check_truncation() && truncation_check == TruncationCheck::wanted;
  }
  /// Only a fetch tells whether a start beyond the end is out of range, or just newer.
  bool has_unverified_start() const { return is_start_untried && fetched.offset > end; }
  bool is_at_end() const { return taken.offset >= end && !has_unverified_start(); }
  bool is_all_confirmed() const { return confirmed_count == taken_count; }
  /// The position that may be committed, which is unset if there is none yet.
  Position safe_position() const { return is_all_confirmed() ? taken : confirmed; }
};

using PartitionHandle = std::shared_ptr<AssignedPartition>;

} // namespace beck::client
