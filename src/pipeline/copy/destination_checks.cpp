#include "pipeline/copy/destination_checks.h"

#include "base/clock.h"
#include "base/readable.h"

#include <ranges>

namespace beck::pipeline {
namespace {

constexpr int64_t no_limit = TopicLimits::none;

Error refusal(const LimitCheck& check, std::string_view problem, std::string_view setting,
              bool is_expiry) {
  const std::string& topic = check.copy->destination;
  return failure("topic '{}' {}; nothing was written. {}{}", topic, problem,
                 check.is_new ? fmt::format("Give --config {}", setting)
                              : fmt::format("Run 'beck configs alter {} --add-config {}' on the "
                                            "destination",
                                            topic, setting),
                 is_expiry ? ", or give --allow-expired" : "");
}

/// Whether any record may break a limit, as opposed to only the first.
bool needs_every_record(const LimitCheck& check) {
  const TopicLimits& limits = check.destination;
  return limits.max_message_bytes < check.source.max_message_bytes ||
         limits.max_age_ms != no_limit || limits.retention_bytes < check.source.retention_bytes ||
         (limits.compacts && !check.source.compacts);
}

bool expires_sooner(const LimitCheck& check) {
  return check.destination.retention_ms < check.source.retention_ms;
}

Status check_record(const LimitCheck& check, const client::ConsumedRecord& record,
                    int64_t batch_bytes, int64_t now_ms) {
  const TopicLimits& limits = check.destination;
  const auto which = [&] {
    return fmt::format("offset {} of {}", record.offset, *record.partition);
  };
  const int64_t age_ms = record.timestamp < 0 ? 0 : now_ms - record.timestamp;
  if (expires_sooner(check) && age_ms > limits.retention_ms) {
    return refusal(check,
                   fmt::format("would delete {}, which is from {}, since it keeps records for {}",
                               which(), iso_time(record.timestamp),
                               readable_duration(limits.retention_ms)),
                   "retention.ms=-1", true);
  }
  if (age_ms > limits.max_age_ms) {
    return refusal(check,
                   fmt::format("would refuse {}, which is older than {}", which(),
                               readable_duration(limits.max_age_ms)),
                   fmt::format("message.timestamp.before.max.ms={}", no_limit), false);
  }
  if (limits.compacts && !check.source.compacts && !record.key) {
    return refusal(check,
                   fmt::format("is compacted, and would refuse {}, which has no key", which()),
                   "cleanup.policy=delete", false);
  }
  if (batch_bytes > limits.max_message_bytes) {
    const size_t bytes =
        record::header_bytes +
        record::BatchBuilder().size_of({0, record.key, record.value, record.headers()});
    if (std::cmp_greater(bytes, limits.max_message_bytes)) {
      return refusal(check,
                     fmt::format("would refuse {}, which takes {} bytes, since its "
                                 "max.message.bytes is {}",
                                 which(), bytes, limits.max_message_bytes),
                     fmt::format("max.message.bytes={}",
                                 std::max(check.source.max_message_bytes, batch_bytes)),
                     false);
    }
  }
  return {};
}

Status check_future_records(client::Admin& source, const std::vector<LimitCheck>& checks,
                            const client::ReadRanges& ranges) {
  std::map<int64_t, std::map<TopicPartition, const LimitCheck*>> by_lead;
  for (const LimitCheck& check : checks) {
    for (size_t index = 0; check.destination.max_lead_ms < check.source.max_lead_ms &&
                           index < check.copy->partitions.size();
         ++index) {
      by_lead[check.destination.max_lead_ms][check.copy->source_partition(index)] = &check;
    }
  }
  for (const auto& [lead_ms, concerned] : by_lead) {
    const auto names = std::views::keys(concerned);
    const int64_t latest_ms = wall_clock_ms() + std::min(lead_ms, no_limit / 2);
    const client::ListedOffsets found = client::list_offsets(
        source, {names.begin(), names.end()}, latest_ms, protocol::isolation::read_committed);
    for (const auto& [name, error] : found.failures) {
      // The message format before Kafka 0.10 has no timestamps to search.
      BECK_TRY(error.code == ErrorCode::unsupported_for_message_format ? Status() : error);
    }
    for (const auto& [name, offset] : found.offsets) {
      if (offset >= ranges.at(name).from.offset && offset < ranges.at(name).end) {
        return refusal(*concerned.at(name),
                       fmt::format("would refuse offset {} of {}, which is more than {} in the "
                                   "future",
                                   offset, name, readable_duration(lead_ms)),
                       fmt::format("message.timestamp.after.max.ms={}", no_limit), false);
      }
    }
  }
  return {};
}

} // namespace

Status check_limits(client::Admin& source, client::BatchReader& reader,
                    const std::vector<LimitCheck>& checks, const client::Offsets& ends,
                    std::optional<int64_t> until_ms) {
  client::ReadRanges all;
  client::ReadRanges to_read;
  std::map<std::string_view, const LimitCheck*> by_source;
  for (const LimitCheck& check : checks) {
    if (check.destination.replaces_timestamps) {
      return refusal(check, "would replace the records' timestamps with the time of the copy",
                     "message.timestamp.type=CreateTime", false);
    }
    by_source[check.copy->source.name] = &check;
    for (size_t index = 0; index < check.copy->partitions.size(); ++index) {
      const TopicPartition name = check.copy->source_partition(index);
      all[name] = {check.copy->partitions[index].position.next, ends.at(name)};
      if (expires_sooner(check) || needs_every_record(check)) {
        to_read[name] = all[name];
      }
    }
  }
  BECK_TRY(until_ms && *until_ms <= wall_clock_ms() ? Status()
                                                    : check_future_records(source, checks, all));
  const int64_t now_ms = wall_clock_ms();
  std::map<TopicPartition, int64_t> bytes;
  Buffer scratch;
  return reader.read(to_read, [&](const client::FetchedBatch& fetched) -> Result<bool> {
    const LimitCheck& check = *by_source.at(fetched.partition->topic);
    const int64_t since_ms = check.copy->partitions[fetched.partition->partition].position.since_ms;
    bool goes_on = true;
    BECK_TRY(fetched.visit_records(scratch, [&](const auto& record) -> Result<bool> {
      goes_on = !until_ms || record.timestamp < *until_ms;
      if (goes_on && (since_ms == 0 || record.timestamp >= since_ms)) {
        BECK_TRY(check_record(check, record, fetched.batch.size(), now_ms));
        goes_on = needs_every_record(check) || record.timestamp < 0;
      }
      return goes_on;
    }));
    const int64_t kept_bytes = check.destination.retention_bytes;
    const int64_t total_bytes = bytes[*fetched.partition] += fetched.batch.size();
    if (kept_bytes < check.source.retention_bytes && total_bytes > kept_bytes) {
      return refusal(check,
                     fmt::format("would delete records of {}, since it keeps {} of a partition",
                                 *fetched.partition, readable_size(kept_bytes)),
                     "retention.bytes=-1", true);
    }
    return goes_on;
  });
}

Result<client::Partitions> find_other_records(client::Admin& admin, const client::Offsets& from) {
  client::Partitions found;
  if (from.empty()) {
    return found;
  }
  const auto names = std::views::keys(from);
  const client::Partitions partitions(names.begin(), names.end());
  BECK_ASSIGN(const auto starts,
              client::list_all_offsets(admin, partitions, protocol::offset_query::earliest));
  BECK_ASSIGN(const auto ends,
              client::list_all_offsets(admin, partitions, protocol::offset_query::latest,
                                       protocol::isolation::read_committed));
  client::ReadRanges ranges;
  for (const auto& [name, offset] : from) {
    ranges[name] = {{std::max(offset, starts.at(name))}, ends.at(name)};
  }
  client::BatchReader reader(admin.cluster().loop(),
                             {.client = admin.cluster().settings(), .reads_committed = true});
  BECK_TRY(reader.read(ranges, [&](const client::FetchedBatch& fetched) -> Result<bool> {
    found.insert(*fetched.partition);
    return false;
  }));
  return found;
}

} // namespace beck::pipeline
