#pragma once

#include "client/consumer/record_selector.h"
#include "pipeline/formats/record_decoder.h"
#include "pipeline/search/field_test.h"

#include <atomic>

namespace beck::pipeline {

/// --key, --header, --grep and --where. A record must have one of the keys, if there are any, and
/// meet all of the rest.
struct SearchTerms {
  struct Header {
    std::string key;
    /// Nothing for any value.
    std::optional<std::string> value;
  };

  std::vector<std::string> keys;
  std::vector<Header> headers;
  /// These two are for the value.
  std::vector<TextPattern> patterns;
  std::vector<FieldTest> fields;

  bool looks_at_values() const { return !patterns.empty() || !fields.empty(); }
  bool empty() const { return keys.empty() && headers.empty() && !looks_at_values(); }
};

/// Applies search terms to records, which it decodes where they have a schema or a format.
class RecordSearch final : public client::RecordSelector {
public:
  /// `decoder` outlives it.
  RecordSearch(SearchTerms terms, RecordDecoder& decoder)
      : terms_(std::move(terms)), decoder_(decoder), fields_seen_(terms_.fields.size()) {}

  Verdict judge_as_stored(const record::Record& record, std::string_view topic) const override;
  Result<bool> selects(const record::Record& record, const TopicPartition& partition) override;

  /// After the search: why it may have found less than the user expects, a sentence each.
  std::vector<std::string> doubts() const;

private:
  /// What the records that were parsed first have at a test's path.
  struct FieldSeen {
    std::atomic<bool> is_found = false;
    std::atomic<bool> suits = false;
    std::atomic<JsonKind> kind = JsonKind::null;
  };

  bool has_key(ByteView key) const;
  bool has_headers(const record::Record& record) const;
  bool has_value(std::optional<ByteView> value) const;
  bool meets_field_tests(ByteView value) const;

  const SearchTerms terms_;
  RecordDecoder& decoder_;
  JsonDocument key_document_;
  // Each is written only a few times, so that the threads do not take its cache line from each
  // other.
  mutable std::atomic<bool> has_tried_json_ = false;
  mutable std::atomic<bool> has_matched_ = false;
  mutable std::atomic<int32_t> parsed_count_ = 0;
  mutable std::vector<FieldSeen> fields_seen_;
};

} // namespace beck::pipeline
