#include "broker/handler.h"
#include "replica/cluster_view.h"
#include "security/descriptions.h"
#include "server/sasl_refusals.h"

// The requests about logins, ACLs, credentials and quotas that a broker answers itself.

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<SaslHandshakeRequest> call) {
  call.reply(needless_login(call.request));
}

template <> void handle(Call<SaslAuthenticateRequest> call) {
  call.reply(needless_login(call.request));
}

template <> void handle(Call<DescribeAclsRequest> call) {
  const auto view = call.services.view();
  call.reply(security::Authorizer(view->settings).is_enabled()
                 ? security::describe(*view->image->policies, call.request)
                 : or_error<DescribeAclsResponse>(security::no_authorizer()));
}

template <> void handle(Call<DescribeClientQuotasRequest> call) {
  call.reply(security::describe(*call.services.view()->image->policies, call.request));
}

template <> void handle(Call<DescribeUserScramCredentialsRequest> call) {
  call.reply(security::describe(*call.services.view()->image->policies, call.request));
}

} // namespace beck::broker
