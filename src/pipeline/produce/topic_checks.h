#pragma once

#include "client/admin/admin.h"

namespace beck::pipeline {

/// Puts a question to a person, and tells whether the answer is yes.
using Ask = Callback<bool(std::string_view question)>;

/// What `produce` finds out about a topic before it writes there. It connects when it is first
/// needed, and its calls block.
class TopicChecks {
public:
  explicit TopicChecks(client::ClientSettings settings) : settings_(std::move(settings)) {}

  /// If the topic is missing and its name is close to another's, asks whether to go on. It asks
  /// once for each topic.
  Status confirm_name(std::string_view topic, const Ask& ask);

  /// Fails if retention would delete a record of this age at its next check. The topic must exist.
  Status check_age(std::string_view topic, int64_t age_ms);

private:
  struct Retention {
    int64_t max_age_ms = INT64_MAX;
    /// For the message: where the limit comes from.
    std::string source;
  };

  Result<client::Admin*> admin();
  Result<Retention> retention_of(const std::string& topic);

  const client::ClientSettings settings_;
  std::unique_ptr<client::Admin> admin_;
  std::set<std::string, std::less<>> confirmed_;
  std::map<std::string, Retention, std::less<>> retentions_;
};

} // namespace beck::pipeline
