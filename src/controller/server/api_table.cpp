#include "controller/server/api_table.h"

#include "controller/caller_of.h"
#include "controller/permissions.h"
#include "controller/refusals.h"
#include "metadata/config_description.h"
#include "net/socket.h"
#include "protocol/api/describe_cluster.h"
#include "protocol/api/envelope.h"
#include "security/descriptions.h"
#include "server/api_listing.h"
#include "server/sasl_refusals.h"

#include <netinet/in.h>

namespace beck::controller {
namespace {

using namespace protocol;
using security::Operation;

template <class Request> using ControllerCall = server::Call<Request, ControllerServices>;
using ControllerApi = server::Api<ControllerServices>;

namespace endpoint_type {
constexpr int8_t brokers = 1;
constexpr int8_t controllers = 2;
} // namespace endpoint_type

/// For the quorum's member, in whatever role.
template <class Request> void to_quorum(ControllerCall<Request> call) {
  if (const Status allowed = call.access.check_on_cluster(Operation::cluster_action); !allowed) {
    call.reply(refusal(call.request, allowed.error()));
    return;
  }
  QuorumThread& quorum = call.services.quorum;
  quorum::RaftRequest<Request> asked{std::move(call.request), {}, call.peer->listener_name};
  asked.done = [call = std::move(call)](Result<typename Request::Response> answer) mutable {
    answer ? call.reply(*answer) : call.fail(answer.error());
  };
  quorum.serve(quorum::AnyRaftRequest(std::move(asked)));
}

/// For the active controller, which checks the caller's rights.
template <class Request> void to_controller(ControllerCall<Request> call) {
  QuorumThread& quorum = call.services.quorum;
  ControllerRequest<Request> asked{call.request, {}, caller_of(call)};
  asked.done = [call = std::move(call)](Result<typename Request::Response> answer) mutable {
    if (answer) {
      call.reply(*answer);
    } else if (answer.code() == ErrorCode::not_controller && call.envelope) {
      call.refuse_envelope(ErrorCode::not_controller);
    } else if (answer.code() == ErrorCode::not_controller &&
               is_one_of<Request, DescribeQuorumRequest, AddRaftVoterRequest,
                         RemoveRaftVoterRequest>) {
      call.reply(
          refusal(call.request, {ErrorCode::not_leader_or_follower, answer.error().message}));
    } else {
      call.reply(refusal(call.request, answer.error()));
    }
  };
  quorum.serve(AnyControllerRequest(std::move(asked)));
}

template <class Request> void refuse_login(ControllerCall<Request> call) {
  call.reply(server::needless_login(call.request));
}

void describe_acls(ControllerCall<DescribeAclsRequest> call) {
  Status allowed = call.access.check_on_cluster(Operation::describe);
  allowed = allowed && !call.services.authorizer.is_enabled() ? security::no_authorizer() : allowed;
  call.reply(allowed
                 ? security::describe(*call.services.quorum.status().image->policies, call.request)
                 : refusal(call.request, allowed.error()));
}

void api_versions(ControllerCall<ApiVersionsRequest> call) {
  const auto status = call.services.quorum.status();
  call.reply(server::list_apis(call, controller_apis(), *status.image, status.kraft_version));
}

void configs(ControllerCall<DescribeConfigsRequest> call) {
  const auto image = call.services.quorum.status().image;
  const NodeId self = call.services.node_id;
  call.reply(metadata::describe_configs(
      call.request, *image, image->settings_of(self, call.services.settings), self, call.access));
}

void describe_cluster(ControllerCall<DescribeClusterRequest> call) {
  if (const Status allowed = call.access.check_on_cluster(Operation::alter); !allowed) {
    call.reply(refusal(call.request, allowed.error()));
    return;
  }
  const auto status = call.services.quorum.status();
  if (status.image->feature_level(metadata::metadata_version_feature) <
      metadata::metadata_version::controller_registrations) {
    call.reply({.error_code = ErrorCode::unsupported_version,
                .error_message = "the quorum has not yet elected a leader, for which a majority of "
                                 "the voters must run, or its metadata.version is older than 3.7"});
    return;
  }
  if (const int8_t type = call.request.endpoint_type; type != endpoint_type::controllers) {
    const ErrorCode code = type == endpoint_type::brokers ? ErrorCode::mismatched_endpoint_type
                                                          : ErrorCode::unsupported_endpoint_type;
    call.reply(
        {.error_code = call.version() == 0 ? ErrorCode::invalid_request : code,
         .error_message = "this is a controller's listener, which describes only controllers"});
    return;
  }
  DescribeClusterResponse response{.endpoint_type = endpoint_type::controllers,
                                   .cluster_id = call.services.cluster_id};
  for (const auto& [id, registration] : status.image->controllers) {
    for (const auto& endpoint : registration.end_points) {
      if (endpoint.name == call.peer->listener_name) {
        response.brokers.push_back({id, endpoint.host, endpoint.port});
        response.controller_id = id == status.leader ? id : response.controller_id;
      }
    }
  }
  if (call.request.include_cluster_authorized_operations) {
    response.cluster_authorized_operations = call.access.operations_on_cluster();
  }
  call.reply(response);
}

Result<security::Principal> principal_in(const EnvelopeRequest& envelope) {
  const size_t address_bytes = envelope.client_host_address.size();
  if (address_bytes != sizeof(in_addr) && address_bytes != sizeof(in6_addr)) {
    return Error{ErrorCode::invalid_request};
  }
  const Bytes versioned = envelope.request_principal.value_or("");
  ByteReader in(versioned);
  const auto version = in.read<Version>();
  DefaultPrincipalData named;
  if (in.failed() || !decode_into(named, version, in)) {
    return Error{ErrorCode::principal_deserialization_failure};
  }
  return security::Principal{named.type + ':' + named.name,
                             net::host_as_in_java(envelope.client_host_address)};
}

void open_envelope(ControllerCall<EnvelopeRequest> call) {
  const Status allowed = call.access.check_on_cluster(Operation::cluster_action);
  const auto principal = allowed ? principal_in(call.request) : allowed.error();
  if (!principal) {
    call.reply({std::nullopt, principal.code()});
    return;
  }
  auto client = std::make_shared<server::Peer>(*call.peer);
  client->principal = std::make_shared<security::Principal>(*principal);
  call.access = call.services.authorizer.access_of(client->principal,
                                                   call.services.quorum.status().image->policies);
  call.peer = std::move(client);
  call.envelope = std::make_unique<RequestHeader>(std::exchange(call.header, {}));
  const ControllerServices& services = call.services;
  const ByteView frame = call.request.request_data;
  server::dispatch(controller_apis(), std::move(call), services, frame);
}

/// Whether a broker may forward it for a client.
enum class Forwardable : bool { no, yes };

template <class Request, void (*handler)(ControllerCall<Request>), Forwardable forwardable>
void serve(server::RequestContext&& context, const ControllerServices& services, ByteReader& body) {
  ControllerCall<Request> call{std::move(context), services};
  if (call.envelope && forwardable == Forwardable::no) {
    call.refuse_envelope(ErrorCode::invalid_request);
  } else if (server::decode_request(call, body)) {
    handler(std::move(call));
  }
}

template <class Request, void (*handler)(ControllerCall<Request>)>
constexpr ControllerApi direct{&Request::schema, serve<Request, handler, Forwardable::no>};
template <class Request, void (*handler)(ControllerCall<Request>) = to_controller<Request>>
constexpr ControllerApi admin{&Request::schema, serve<Request, handler, Forwardable::yes>};

constexpr ControllerApi controller_api_rows[] = {
    direct<FetchRequest, to_quorum>,
    direct<SaslHandshakeRequest, refuse_login>,
    direct<ApiVersionsRequest, api_versions>,
    admin<CreateTopicsRequest>,
    admin<DeleteTopicsRequest>,
    direct<DescribeAclsRequest, describe_acls>,
    admin<CreateAclsRequest>,
    admin<DeleteAclsRequest>,
    direct<DescribeConfigsRequest, configs>,
    admin<AlterConfigsRequest>,
    direct<SaslAuthenticateRequest, refuse_login>,
    admin<CreatePartitionsRequest>,
    admin<ElectLeadersRequest>,
    admin<IncrementalAlterConfigsRequest>,
    admin<AlterPartitionReassignmentsRequest>,
    admin<ListPartitionReassignmentsRequest>,
    admin<AlterClientQuotasRequest>,
    admin<AlterUserScramCredentialsRequest>,
    direct<VoteRequest, to_quorum>,
    direct<BeginQuorumEpochRequest, to_quorum>,
    direct<EndQuorumEpochRequest, to_quorum>,
    admin<DescribeQuorumRequest>,
    direct<AlterPartitionRequest, to_controller>,
    admin<UpdateFeaturesRequest>,
    direct<EnvelopeRequest, open_envelope>,
    direct<FetchSnapshotRequest, to_quorum>,
    direct<DescribeClusterRequest, describe_cluster>,
    direct<BrokerRegistrationRequest, to_controller>,
    direct<BrokerHeartbeatRequest, to_controller>,
    admin<UnregisterBrokerRequest>,
    admin<AllocateProducerIdsRequest>,
    direct<ControllerRegistrationRequest, to_controller>,
    direct<AssignReplicasToDirsRequest, to_controller>,
    admin<AddRaftVoterRequest>,
    admin<RemoveRaftVoterRequest>,
    direct<UpdateRaftVoterRequest, to_quorum>,
};
static_assert(std::ranges::is_sorted(controller_api_rows, {}, &ControllerApi::key));

} // namespace

std::span<const ControllerApi> controller_apis() {
  return controller_api_rows;
}

} // namespace beck::controller
