#include "pipeline/copy/topic_copy.h"

#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "protocol/topic_name.h"

namespace beck::pipeline {
namespace {

std::string position_key(const TopicCopy& copy, size_t index) {
  return fmt::format("{} position {}", copy.key, index);
}

std::string offsets_prefix(const TopicCopy& copy, size_t index) {
  return fmt::format("{} offsets {} ", copy.key, index);
}

} // namespace

Result<CopyPosition> CopyPosition::parse(std::string_view json) {
  JsonDocument document;
  BECK_ASSIGN(const JsonValue* object, document.parse(json));
  const JsonValue* since = object->find("since");
  const JsonValue* search = object->find("search");
  CopyPosition position{
      .next = {Offset(object->integer_or("next", -1)),
               LeaderEpoch(static_cast<int32_t>(object->integer_or("epoch", -1)))},
      .first = Offset(object->integer_or("first", -1)),
      .written = Offset(object->integer_or("written", -1)),
      .latest_ms = object->integer_or("latest_ms", no_timestamp),
      .copied_ms = object->integer_or("copied_ms", 0),
      .unsettled = {Offset(object->integer_or("unsettled", -1)),
                    Offset(object->integer_or("unsettled_end", -1))},
      .since_ms = object->integer_or("since_ms", 0),
      .since_text = std::string(since != nullptr ? since->text : ""),
      .search_text = std::string(search != nullptr ? search->text : "")};
  return position.next.offset.is_set() ? Result<CopyPosition>(std::move(position))
                                       : failure("it has no offset");
}

std::string CopyPosition::to_json() const {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("next").number(next.offset.value).key("epoch").number(next.epoch.value);
  json.key("first").number(first.value).key("written").number(written.value);
  json.key("latest_ms").number(latest_ms).key("copied_ms").number(copied_ms);
  if (unsettled.first.is_set()) {
    json.key("unsettled").number(unsettled.first.value);
    json.key("unsettled_end").number(unsettled.second.value);
  }
  if (!since_text.empty()) {
    json.key("since").string(since_text).key("since_ms").number(since_ms);
  }
  if (!search_text.empty()) {
    json.key("search").string(search_text);
  }
  json.end_object();
  return text;
}

Status TopicCopy::load(const ProgressTopic& progress, bool keeps_offsets) {
  partitions.assign(source.partitions.size(), {.offsets = OffsetMap(keeps_offsets)});
  is_resumed = false;
  for (size_t index = 0; !key.empty() && index < partitions.size(); ++index) {
    PartitionCopy& partition = partitions[index];
    if (const Bytes* stored = progress.find(position_key(*this, index))) {
      auto position = CopyPosition::parse(*stored);
      if (!position) {
        return position.error().within(fmt::format("the progress of {} in topic '{}' is damaged",
                                                   source_partition(index),
                                                   protocol::copy_progress_topic));
      }
      partition.position = *std::move(position);
      partition.stored_next = partition.position.next.offset;
      is_resumed = true;
    }
    for (const auto& [first, chunk] : progress.under(offsets_prefix(*this, index))) {
      partition.offsets.load(Offset(parse_number<int64_t>(first).value_or(0)), Bytes(chunk));
    }
  }
  return {};
}

Status TopicCopy::store(DestinationWriter& writer) {
  const int64_t now_ms = wall_clock_ms();
  for (size_t index = 0; index < partitions.size(); ++index) {
    PartitionCopy& partition = partitions[index];
    const Offset next = partition.position.next.offset;
    if (std::exchange(partition.stored_next, next) == next &&
        now_ms - partition.position.copied_ms < restamp_ms) {
      continue;
    }
    partition.position.copied_ms = now_ms;
    for (const auto& [first, chunk] : partition.offsets.take_changes()) {
      BECK_TRY(ProgressTopic::put(
          writer, offsets_prefix(*this, index) + fmt::to_string(first.value), chunk));
    }
    BECK_TRY(ProgressTopic::put(writer, position_key(*this, index), partition.position.to_json()));
  }
  return {};
}

Status TopicCopy::drop_expired_offsets(DestinationWriter& writer) {
  for (size_t index = 0; index < partitions.size(); ++index) {
    for (const Offset first : partitions[index].offsets.drop_before(partitions[index].start)) {
      BECK_TRY(ProgressTopic::put(
          writer, offsets_prefix(*this, index) + fmt::to_string(first.value), std::nullopt));
    }
  }
  return {};
}

bool TopicCopy::is_offsets_key(std::string_view key) {
  return key.substr(std::min(key.find(' '), key.size())).starts_with(" offsets ");
}

} // namespace beck::pipeline
