#include "config/topic_keys.h"

#include "base/text.h"

namespace beck::config {

std::string TopicSettings::get(TextKey key) const {
  const Setting* setting = find_topic_setting(key.name);
  BECK_INVARIANT(setting != nullptr);
  return broker.resolve_for_topic(*setting, overrides).value.value_or("");
}

int64_t TopicSettings::get(NumberKey key) const {
  return parse_number<int64_t>(get(TextKey{key.name})).value_or(-1);
}

} // namespace beck::config
