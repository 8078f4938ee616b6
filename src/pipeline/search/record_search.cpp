#include "pipeline/search/record_search.h"

#include "base/json_number.h"

#include <algorithm>

namespace beck::pipeline {
namespace {

using schema::RecordPart;

/// So many records are parsed whatever a quick look says, to learn what their fields are like.
constexpr int32_t sampled_records = 1'000;

void raise_flag(std::atomic<bool>& flag) {
  if (!flag.load(std::memory_order_relaxed)) {
    flag = true;
  }
}

std::string_view in_words(JsonKind kind) {
  constexpr std::string_view words[] = {"null",     "true or false", "a number",
                                        "a string", "an array",      "an object"};
  return words[static_cast<size_t>(kind)];
}

} // namespace

bool RecordSearch::has_key(ByteView key) const {
  return std::ranges::find(terms_.keys, key) != terms_.keys.end();
}

bool RecordSearch::has_headers(const record::Record& record) const {
  return std::ranges::all_of(terms_.headers, [&](const SearchTerms::Header& wanted) {
    return record.has_header([&](const record::Header& header) {
      return header.key == wanted.key && (!wanted.value || header.value == *wanted.value);
    });
  });
}

bool RecordSearch::meets_field_tests(ByteView value) const {
  const bool is_sampled = parsed_count_.load(std::memory_order_relaxed) < sampled_records;
  if (!is_sampled && !std::ranges::all_of(terms_.fields, [&](const FieldTest& test) {
        return test.may_hold_in(value);
      })) {
    return false;
  }
  raise_flag(has_tried_json_);
  thread_local JsonDocument document;
  const auto root = document.parse(value);
  if (!root) {
    return false;
  }
  if (is_sampled) {
    ++parsed_count_;
  }
  bool meets_all = true;
  for (size_t index = 0; index < terms_.fields.size() && (meets_all || is_sampled); ++index) {
    const FieldTest& test = terms_.fields[index];
    const JsonValue* field = test.field_in(**root);
    meets_all = meets_all && field != nullptr && test.holds_for(field->kind, field->text);
    if (FieldSeen& seen = fields_seen_[index]; is_sampled && field != nullptr) {
      seen.is_found = true;
      seen.kind = field->is_null() ? seen.kind.load() : field->kind;
      if (test.suits(field->kind)) {
        seen.suits = true;
      }
    }
  }
  if (meets_all) {
    raise_flag(has_matched_);
  }
  return meets_all;
}

bool RecordSearch::has_value(std::optional<ByteView> value) const {
  return value &&
         std::ranges::all_of(terms_.patterns,
                             [&](const TextPattern& each) { return each.is_in(*value); }) &&
         (terms_.fields.empty() || meets_field_tests(*value));
}

RecordSearch::Verdict RecordSearch::judge_as_stored(const record::Record& record,
                                                    std::string_view topic) const {
  if (!terms_.headers.empty() && !has_headers(record)) {
    return Verdict::no;
  }
  if (!terms_.keys.empty()) {
    if (record.key && decoder_.may_change(record, RecordPart::key, topic)) {
      return Verdict::needs_decoding;
    }
    if (!record.key || !has_key(*record.key)) {
      return Verdict::no;
    }
  }
  if (!terms_.looks_at_values()) {
    return Verdict::yes;
  }
  if (record.value && decoder_.may_change(record, RecordPart::value, topic)) {
    return Verdict::needs_decoding;
  }
  return has_value(record.value) ? Verdict::yes : Verdict::no;
}

Result<bool> RecordSearch::selects(const record::Record& record, const TopicPartition& partition) {
  if (const Verdict verdict = judge_as_stored(record, partition.topic);
      verdict != Verdict::needs_decoding) {
    return verdict == Verdict::yes;
  }
  if (!terms_.keys.empty()) {
    BECK_ASSIGN(const DecodedPart key, decoder_.decode(record, RecordPart::key, partition));
    // A key that is decoded to a string is given without its quotes.
    const auto string =
        key.is_json && key.text->starts_with('"') ? key_document_.parse(*key.text) : Error();
    if (!has_key(*key.text) && !(string && has_key((*string)->text))) {
      return false;
    }
  }
  if (!terms_.looks_at_values()) {
    return true;
  }
  BECK_ASSIGN(const DecodedPart value, decoder_.decode(record, RecordPart::value, partition));
  return has_value(value.text);
}

std::vector<std::string> RecordSearch::doubts() const {
  std::vector<std::string> found;
  if (has_tried_json_ && parsed_count_ == 0) {
    found.emplace_back("--where could read no record's value as JSON; search text with --grep, or "
                       "say how to decode the values with --registry or --value-format");
  }
  for (size_t index = 0; index < terms_.fields.size() && parsed_count_ > 0 && !has_matched_;
       ++index) {
    const FieldTest& test = terms_.fields[index];
    const FieldSeen& seen = fields_seen_[index];
    if (!seen.is_found) {
      found.push_back(fmt::format("none of the first records has {}", test.path_text()));
    } else if (!seen.suits && seen.kind != JsonKind::null) {
      found.push_back(fmt::format(
          "{} is {} in the first records, which {} is not{}", test.path_text(), in_words(seen.kind),
          test.operand(),
          seen.kind == JsonKind::string && is_json_number(test.operand())
              ? fmt::format("; to read it as a number, write {}|tonumber", test.path_text())
              : ""));
    }
  }
  return found;
}

} // namespace beck::pipeline
