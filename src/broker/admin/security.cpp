#include "broker/admin/services.h"
#include "replica/cluster_view.h"
#include "security/descriptions.h"
#include "server/sasl_refusals.h"

// The requests about logins, ACLs, credentials and quotas that a broker answers itself.

namespace beck::broker {

using namespace protocol;

template <> void handle(AdminCall<SaslHandshakeRequest> call) {
  call.reply(server::needless_login(call.request));
}

template <> void handle(AdminCall<SaslAuthenticateRequest> call) {
  call.reply(server::needless_login(call.request));
}

template <> void handle(AdminCall<DescribeAclsRequest> call) {
  const auto view = call.services.view();
  call.reply(security::Authorizer(view->settings).is_enabled()
                 ? security::describe(*view->image->policies, call.request)
                 : or_error<DescribeAclsResponse>(security::no_authorizer()));
}

template <> void handle(AdminCall<DescribeClientQuotasRequest> call) {
  call.reply(security::describe(*call.services.view()->image->policies, call.request));
}

template <> void handle(AdminCall<DescribeUserScramCredentialsRequest> call) {
  call.reply(security::describe(*call.services.view()->image->policies, call.request));
}

} // namespace beck::broker
