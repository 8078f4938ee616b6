#include "pipeline/copy/progress_topic.h"

#include "base/clock.h"
#include "client/admin/log_ranges.h"
#include "client/admin/transactions.h"
#include "pipeline/copy/source_topics.h"
#include "protocol/topic_name.h"
#include "record/control_record.h"

namespace beck::pipeline {

// It reads uncommitted records and applies the markers itself. Otherwise a transaction that another
// copy has left open would hide this one's latest progress.
ProgressTopic::ProgressTopic(client::Admin& admin, Callback<bool(std::string_view)> needs_value)
    : admin_(admin), needs_value_(std::move(needs_value)),
      reader_(admin.cluster().loop(), {.client = admin.cluster().settings()}) {}

Status ProgressTopic::read() {
  if (!exists_) {
    const auto topics =
        client::list_topics(admin_, std::set{std::string(protocol::copy_progress_topic)});
    if (!topics) {
      return topics.error().within("a copy keeps its progress in a topic of the destination");
    }
    exists_ = !topics->empty();
  }
  entries_.clear();
  uncommitted_.clear();
  read_end_ = Offset(0);
  return exists_ ? read_on() : Status();
}

Status ProgressTopic::read_on() {
  const TopicPartition name{std::string(protocol::copy_progress_topic), 0};
  BECK_ASSIGN(const client::LogRanges ranges, client::list_log_ranges(admin_, {name}));
  const client::LogRange range = ranges.at(name);
  const Offset from = std::max(std::exchange(read_end_, range.end), range.start);
  return reader_.read({{name, {{from}, range.end}}},
                      [&](const client::FetchedBatch& fetched) -> Result<bool> {
                        BECK_TRY(apply(fetched));
                        return true;
                      });
}

Status ProgressTopic::apply(const client::FetchedBatch& fetched) {
  const record::Batch& batch = fetched.batch;
  const ProducerId producer = batch.is_transactional() ? batch.producer_id() : ProducerId();
  if (!batch.is_control()) {
    BECK_TRY(fetched.visit_records(scratch_, [&](const record::Record& record) -> Result<bool> {
      const std::string_view key = record.key.value_or("");
      const auto value = !record.value || needs_value_(key) ? record.value : "";
      uncommitted_[producer].emplace_back(key, value);
      return true;
    }));
    if (batch.is_transactional()) {
      return {};
    }
  }
  auto ended = uncommitted_.extract(producer);
  if (!ended || (batch.is_control() && control_type_of(batch) != record::ControlType::commit)) {
    return {};
  }
  for (auto& [key, value] : ended.mapped()) {
    if (value) {
      entries_[key] = *std::move(value);
    } else {
      entries_.erase(key);
    }
  }
  return {};
}

std::optional<client::NewTopic> ProgressTopic::missing_topic() const {
  constexpr size_t most_replicas = 3;
  if (exists_) {
    return std::nullopt;
  }
  return client::NewTopic{
      .name = std::string(protocol::copy_progress_topic),
      .partitions = 1,
      .replication_factor = static_cast<int16_t>(std::min(admin_.nodes().size(), most_replicas)),
      // Only finished segments are compacted, and each start reads the whole topic.
      .configs = {{"cleanup.policy", "compact"}, {"segment.bytes", fmt::to_string(16 * mebibyte)}}};
}

const Bytes* ProgressTopic::find(std::string_view key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

std::vector<std::pair<std::string_view, ByteView>>
ProgressTopic::under(std::string_view prefix) const {
  std::vector<std::pair<std::string_view, ByteView>> found;
  for (auto entry = entries_.lower_bound(prefix);
       entry != entries_.end() && entry->first.starts_with(prefix); ++entry) {
    found.emplace_back(std::string_view(entry->first).substr(prefix.size()), entry->second);
  }
  return found;
}

Status ProgressTopic::put(DestinationWriter& writer, std::string_view key,
                          std::optional<ByteView> value) {
  return writer.send({.topic = protocol::copy_progress_topic,
                      .partition = 0,
                      .contents = {wall_clock_ms(), key, value},
                      .tag = -1});
}

// Others are fenced only once this claim is committed. So of two that start together, at least one
// sees the other.
Status ProgressTopic::claim(DestinationWriter& writer, const std::string& id,
                            const std::vector<std::string>& copies) {
  for (exists_ = true;;) {
    BECK_TRY(read_on());
    std::vector<std::string> lacking;
    std::map<std::string, std::vector<std::string>> claims_of_others;
    for (const std::string& copy : copies) {
      const std::string prefix = claim_prefix(copy);
      if (find(prefix + id) == nullptr) {
        lacking.push_back(prefix + id);
      }
      for (const auto& [other, unused] : under(prefix)) {
        if (other != id) {
          claims_of_others[std::string(other)].push_back(prefix + std::string(other));
        }
      }
    }
    if (!writer.is_transactional() || (lacking.empty() && claims_of_others.empty())) {
      return {};
    }
    for (const std::string& key : lacking) {
      BECK_TRY(put(writer, key, ""));
    }
    if (!lacking.empty()) {
      claims_of_others.clear();
    }
    for (const auto& [other, keys] : claims_of_others) {
      BECK_TRY(client::terminate_transaction(admin_, other));
      for (const std::string& key : keys) {
        BECK_TRY(put(writer, key, std::nullopt));
      }
    }
    BECK_TRY(writer.commit());
  }
}

} // namespace beck::pipeline
