#pragma once

#include "client/admin/topics.h"
#include "protocol/topic_name.h"

namespace beck::client {

/// Why a listing of all topics lacks this name. It leaves out those that the user may not describe,
/// and a broker says so only when it is asked by name.
inline Error why_unlisted(Admin& admin, const std::string& name, const Topics& all) {
  if (protocol::check_topic_name(name)) {
    const auto asked = list_topics(admin, std::set{name});
    if (asked.code() == ErrorCode::topic_authorization_failed) {
      return asked.error();
    }
  }
  return missing_topic(name, all);
}

} // namespace beck::client
