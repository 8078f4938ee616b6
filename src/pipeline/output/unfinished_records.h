#pragma once

#include "client/consumer/fetch_queue.h"

namespace beck::pipeline {

/// The printed records that their reader has yet to finish, by where each ends in the output.
class UnfinishedRecords {
public:
  void add(int64_t end_byte, client::Checkpoint::Mark mark) {
    if (!records_.empty() && records_.back().mark.partition == mark.partition) {
      // Records that print nothing never fill the pipe, and a transaction's are finished only at
      // its end. Neither may pile up here one by one.
      const int64_t step = records_.size() < max_exact_records ? 1 : coarse_step_bytes;
      if (records_.back().end_byte / step == end_byte / step) {
        records_.pop_back();
      }
    }
    records_.push_back({end_byte, std::move(mark)});
  }

  /// Removes those that lie wholly within the output's first `bytes`.
  client::Checkpoint take_within(int64_t bytes) {
    client::Checkpoint checkpoint;
    for (; !records_.empty() && records_.front().end_byte <= bytes; records_.pop_front()) {
      client::Checkpoint::Mark& mark = records_.front().mark;
      if (!checkpoint.marks.empty() && checkpoint.marks.back().partition == mark.partition) {
        checkpoint.marks.pop_back();
      }
      checkpoint.marks.push_back(std::move(mark));
    }
    if (!checkpoint.marks.empty()) {
      last_taken_ = checkpoint.marks.back();
    }
    return checkpoint;
  }

  /// Confirming this takes back the last record that take_within() gave.
  client::Checkpoint before_last() const {
    return {{{last_taken_.partition, {last_taken_.position.offset - 1}, last_taken_.count - 1}}};
  }

private:
  static constexpr size_t max_exact_records = 16'384;
  static constexpr int64_t coarse_step_bytes = 64 * kibibyte;

  struct Record {
    int64_t end_byte = 0;
    client::Checkpoint::Mark mark;
  };

  std::deque<Record> records_;
  client::Checkpoint::Mark last_taken_;
};

} // namespace beck::pipeline
