#include "base/readable.h"
#include "base/standard_streams.h"
#include "pipeline/search/record_order.h"
#include "pipeline/search/record_sorter.h"

namespace beck::pipeline {
namespace {

class LatestByKey final : public RecordOrder {
public:
  LatestByKey(client::Consumer& consumer, client::RecordSelector* selector, bool sorts_by_timestamp)
      : consumer_(consumer), selector_(selector), sorts_by_timestamp_(sorts_by_timestamp) {}

  Result<const client::ConsumedRecord*> peek() override;
  void pop() override { has_record_ = false; }
  bool is_at_end() const override { return is_at_end_; }
  int64_t taken() const override { return taken_; }

private:
  Status take_all();
  Status begin_table();
  /// Sets `record_` to the next key's last record, in whichever partition that is.
  Result<bool> next_key();
  Result<bool> next_row();

  client::Consumer& consumer_;
  client::RecordSelector* const selector_;
  const bool sorts_by_timestamp_;
  std::set<TopicPartition> names_;
  RecordSorter by_key_{RecordSorter::Order::latest_by_key};
  RecordSorter by_timestamp_{RecordSorter::Order::by_timestamp};
  int64_t taken_ = 0;
  int64_t keyless_count_ = 0;
  bool has_table_ = false;
  /// The first record of the next key.
  std::optional<PackedRecord> ahead_;
  Buffer latest_;
  client::ConsumedRecord record_;
  bool has_record_ = false;
  bool is_at_end_ = false;
};

Status LatestByKey::take_all() {
  const TopicPartition* name = nullptr;
  for (const client::ConsumedRecord* record = nullptr; (record = consumer_.peek()) != nullptr;
       consumer_.pop()) {
    ++taken_;
    if (name == nullptr || *name != *record->partition) {
      name = &*names_.insert(*record->partition).first;
    }
    keyless_count_ += record->key ? 0 : 1;
    BECK_TRY(record->key ? by_key_.add(*record, name) : Status());
  }
  return {};
}

// A key is in several partitions if their number has changed, or its producers hash differently.
Result<bool> LatestByKey::next_key() {
  latest_.clear();
  while (ahead_) {
    const PackedRecord latest(latest_.data());
    if (!latest_.empty() &&
        (ahead_->key() != latest.key() || ahead_->partition().topic != latest.partition().topic)) {
      break;
    }
    if (latest_.empty() || ahead_->timestamp() >= latest.timestamp()) {
      latest_.clear();
      latest_.append(ahead_->bytes());
    }
    BECK_ASSIGN(ahead_, by_key_.next());
  }
  if (!latest_.empty()) {
    record_ = PackedRecord(latest_.data()).unpack();
  }
  return !latest_.empty();
}

Result<bool> LatestByKey::next_row() {
  for (;;) {
    BECK_ASSIGN(const bool has_key, next_key());
    if (!has_key) {
      return false;
    }
    BECK_ASSIGN(const bool is_row, record_.value&& selector_ != nullptr
                                       ? selector_->selects(record_, *record_.partition)
                                       : record_.value.has_value());
    if (is_row) {
      return true;
    }
  }
}

Status LatestByKey::begin_table() {
  if (keyless_count_ > 0) {
    print_notice(
        fmt::format("--latest leaves out {} with no key", counted(keyless_count_, "record")));
  }
  BECK_ASSIGN(ahead_, by_key_.next());
  for (bool has_row = sorts_by_timestamp_; has_row;) {
    BECK_ASSIGN(has_row, next_row());
    BECK_TRY(has_row ? by_timestamp_.add(record_, record_.partition) : Status());
  }
  return {};
}

Result<const client::ConsumedRecord*> LatestByKey::peek() {
  if (!has_table_) {
    BECK_TRY(take_all());
    if (!consumer_.is_at_end()) {
      return nullptr;
    }
    has_table_ = true;
    BECK_TRY(begin_table());
  }
  if (!has_record_ && sorts_by_timestamp_) {
    BECK_ASSIGN(const auto next, by_timestamp_.next());
    has_record_ = next.has_value();
    record_ = next ? next->unpack() : record_;
  } else if (!has_record_) {
    BECK_ASSIGN(has_record_, next_row());
  }
  is_at_end_ = !has_record_;
  return has_record_ ? &record_ : nullptr;
}

} // namespace

std::unique_ptr<RecordOrder> latest_by_key(client::Consumer& consumer,
                                           client::RecordSelector* selector,
                                           bool sorts_by_timestamp) {
  return std::make_unique<LatestByKey>(consumer, selector, sorts_by_timestamp);
}

} // namespace beck::pipeline
