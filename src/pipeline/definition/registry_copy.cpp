#include "pipeline/definition/registry_copy.h"

namespace beck::pipeline::definition {
namespace {

Result<registry::RestAnswer> answer_from(registry::Registry& state,
                                         const registry::RestRequest& request) {
  registry::Decision decision = decide(request, state, {}, "");
  for (const coordinator::Record& record : decision.records) {
    BECK_TRY(state.store.apply(record.key, record.value));
  }
  return std::move(decision.answer);
}

} // namespace

RegistryCopy::RegistryCopy(registry::RegistryClient& original)
    : original_(&original),
      client_(original.place(), [state = state_.get()](const registry::RestRequest& request) {
        return answer_from(*state, request);
      }) {}

Result<RegistryCopy> RegistryCopy::of(registry::RegistryClient& original) {
  RegistryCopy copy(original);
  // Deleted versions keep their numbers. Older registries do not say which they are.
  for (const bool is_deleted : {true, false}) {
    BECK_ASSIGN(auto versions, original.all_versions(is_deleted));
    for (registry::Version& version : versions) {
      version.is_deleted = is_deleted;
      copy.state_->store.put(std::move(version));
    }
  }
  return copy;
}

Status RegistryCopy::fetch_config(const std::string& subject) {
  for (const std::string& scope :
       {std::string(), registry::qualify(registry::split_subject(subject).context, ""), subject}) {
    if (fetched_.insert(scope).second) {
      BECK_ASSIGN(const auto config, original_->own_config(scope));
      BECK_TRY(config ? client_.set_config(scope, *config) : Status());
    }
  }
  return {};
}

} // namespace beck::pipeline::definition
