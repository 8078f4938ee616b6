#include "client/admin/topic_alternatives.h"
#include "client/admin/topic_filter.h"
#include "client/admin/unlisted_topic.h"
#include "cmd/cluster/topics/actions.h"

namespace beck::cmd::topics {
namespace {

using client::TopicFilter;
using client::Topics;

bool changes_topics(const Arguments& arguments) {
  return arguments.has_any({"alter", "delete"});
}

Result<Topics> match_pattern(const std::string& text, const Topics& all, bool is_change) {
  if (const auto whole = TopicFilter::pattern(text); !whole) {
    return usage_error("--topic: {}", whole.error().message);
  }
  // If a missing name became a pattern, deleting prod.orders twice would delete prod-orders.
  const auto parted = client::TopicAlternatives::of(text, [&](const std::string& name) {
    return all.contains(name) || (is_change && client::reads_as_name(name));
  });
  BECK_ASSIGN(const TopicFilter rest, TopicFilter::pattern(parted.pattern));
  Topics matched = all;
  std::erase_if(matched, [&](const auto& each) {
    return !parted.names.contains(each.first) && !rest.matches(each.first);
  });
  return matched;
}

/// Returns the names of those that it removed.
std::vector<std::string> remove_internal(Topics& topics) {
  std::vector<std::string> removed;
  for (const auto& [name, topic] : topics) {
    if (topic.is_internal) {
      removed.push_back(name);
    }
  }
  std::erase_if(topics, [](const auto& each) { return each.second.is_internal; });
  return removed;
}

} // namespace

bool names_topics(const Arguments& arguments) {
  return arguments.has("topic") || !arguments.operands().empty();
}

bool is_listing(const Arguments& arguments) {
  return arguments.action().empty() || arguments.action() == "list";
}

Result<Topics> select_topics(client::Admin& admin, const Arguments& arguments, Failures& failures) {
  BECK_ASSIGN(const Topics all, client::list_topics(admin));
  const bool must_match = !is_listing(arguments) && !arguments.has("if-exists");
  Topics selected;
  const auto select = [&](const std::string& text, Topics matched) {
    if (arguments.has("exclude-internal")) {
      remove_internal(matched);
    }
    if (matched.empty() && must_match && names_topics(arguments)) {
      failures.add(all.contains(text) ? failure("--exclude-internal leaves out topic '{}'", text)
                                      : client::why_unlisted(admin, text, all));
    }
    selected.merge(matched);
  };
  if (const auto text = arguments.value("topic")) {
    BECK_ASSIGN(Topics matched, match_pattern(*text, all, changes_topics(arguments)));
    const auto spared =
        changes_topics(arguments) ? remove_internal(matched) : std::vector<std::string>();
    const Error refusal =
        failure("--topic never {}s an internal topic; to {} {}, name it as an argument",
                arguments.action(), arguments.action(), fmt::join(spared, " or "));
    if (!spared.empty() && matched.empty() && (must_match || all.contains(*text))) {
      failures.add(refusal);
    } else {
      if (!spared.empty()) {
        print_notice(refusal.message);
      }
      select(*text, std::move(matched));
    }
  }
  for (const std::string& name : arguments.operands()) {
    select(name, all.contains(name) ? Topics{{name, all.at(name)}} : Topics());
  }
  if (!names_topics(arguments)) {
    select("", all);
  }
  return selected;
}

} // namespace beck::cmd::topics
