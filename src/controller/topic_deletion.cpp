#include "controller/decisions.h"
#include "controller/duplicates.h"

namespace beck::controller {
namespace {

using protocol::DeleteTopicsRequest;
using protocol::DeleteTopicsResponse;
using Target = DeleteTopicsRequest::DeleteTopicState;

Result<const metadata::Topic*> find_target(const metadata::ClusterImage& image,
                                           const Target& target) {
  if (target.name.has_value() == target.topic_id.is_set()) {
    return failure(ErrorCode::invalid_request, "a topic must be given by its name or by its id");
  }
  if (const auto* topic =
          target.name ? image.topics.find(*target.name) : image.find_topic(target.topic_id)) {
    return topic;
  }
  return target.name ? failure(ErrorCode::unknown_topic_or_partition, "there is no topic '{}'",
                               *target.name)
                     : failure(ErrorCode::unknown_topic_id, "no topic has the id {}",
                               target.topic_id.to_string());
}

/// Only one who may describe a topic learns whether it exists, or what an id's name is.
Status delete_for_caller(const DecisionContext& situation, const Target& target,
                         const Result<const metadata::Topic*>& found,
                         DeleteTopicsResponse::DeletableTopicResult& result) {
  using enum security::Operation;
  constexpr auto type = security::ResourceType::topic;
  const security::Access access =
      situation.access.allows_on_cluster(remove) ? security::Access() : situation.access;
  BECK_TRY(target.name && !target.topic_id.is_set() ? access.check(describe, type, *target.name)
                                                    : Status());
  BECK_ASSIGN(const metadata::Topic* topic, found);
  if (access.allows(describe, type, topic->name)) {
    result.name = topic->name;
  }
  if (!access.allows(remove, type, topic->name)) {
    return result.name ? access.check(remove, type, topic->name)
                       : Error{ErrorCode::topic_authorization_failed};
  }
  result = {topic->name, topic->id};
  return situation.spend(std::ssize(topic->partitions));
}

} // namespace

Decision<DeleteTopicsResponse> decide(const DecisionContext& situation,
                                      const DeleteTopicsRequest& request) {
  std::vector<Target> targets = request.topics;
  for (const std::string& name : request.topic_names) {
    targets.push_back({name, Uuid()});
  }
  std::vector<Result<const metadata::Topic*>> found;
  found.reserve(targets.size());
  for (const Target& target : targets) {
    found.push_back(find_target(situation.image, target));
  }
  const auto key_of = [](const Target& target) { return std::pair(target.name, target.topic_id); };
  const auto repeated_targets = repeated_keys(targets, key_of);
  const auto repeated_topics =
      repeated_keys(found, [](const auto& topic) { return topic ? (*topic)->id : Uuid(); });

  Decision<DeleteTopicsResponse> decision;
  std::set<std::pair<std::optional<std::string>, Uuid>> answered;
  for (size_t i = 0; i < targets.size(); ++i) {
    if (!answered.insert(key_of(targets[i])).second) {
      continue;
    }
    auto& result = decision.response.responses.emplace_back();
    result = {targets[i].name, targets[i].topic_id};
    if (!situation.settings.get(config::key::delete_topic_enable)) {
      set_outcome(result, failure(ErrorCode::topic_deletion_disabled,
                                  "the broker's delete.topic.enable is false"));
    } else if (repeated_targets.contains(key_of(targets[i])) ||
               (found[i] && repeated_topics.contains((*found[i])->id))) {
      set_outcome(result, failure(ErrorCode::invalid_request, "the request names the topic twice"));
    } else if (const Status allowed = delete_for_caller(situation, targets[i], found[i], result);
               !allowed) {
      set_outcome(result, allowed);
    } else {
      decision.records.emplace_back(protocol::RemoveTopicRecord{result.topic_id});
    }
  }
  return decision;
}

} // namespace beck::controller
