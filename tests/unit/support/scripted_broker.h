#pragma once

#include "net/acceptor.h"
#include "net/connection.h"
#include "protocol/api/api_versions.h"
#include "protocol/framing.h"
#include "support/turning.h"

#include <deque>
#include <list>

namespace beck::test {

/// A broker on the test's own loop that serves one API, and answers only when it is told to.
template <class Request> class ScriptedBroker {
public:
  /// In the order of their arrival.
  std::deque<Request> requests;

  explicit ScriptedBroker(net::EventLoop& loop) {
    Descriptor listener = must(net::listen_on({"127.0.0.1", 0}));
    address_ = net::local_address(listener);
    acceptor_.emplace(loop, std::move(listener), [this, &loop](Descriptor socket) {
      sessions_.emplace_back(*this, loop, std::move(socket));
    });
  }

  const Address& address() const { return address_; }

  void answer(size_t index, const typename Request::Response& response) {
    const auto& [session, header] = askers_.at(index);
    session->reply(header, response);
  }

private:
  class Session final : public net::Connection::Handler {
  public:
    Session(ScriptedBroker& broker, net::EventLoop& loop, Descriptor socket)
        : broker_(broker), connection_(loop, std::move(socket), *this, {}) {}

    void reply(const protocol::RequestHeader& header, const auto& response) {
      connection_.send(must(
          protocol::encode_response(response, header.request_api_version, header.correlation_id)));
    }

  private:
    void on_frame(MutableBytes frame) override {
      constexpr protocol::Schema served = Request::schema;
      ByteReader in(view_of(frame));
      protocol::RequestHeader header;
      // The newest version of each API has this header.
      must(protocol::decode_into(header, 2, in));
      if (header.request_api_key != served.key) {
        reply(header, protocol::ApiVersionsResponse{
                          .api_keys = {{served.key, served.oldest, served.newest}}});
        return;
      }
      broker_.requests.push_back(
          must(protocol::decode<Request>(in.rest(), header.request_api_version)));
      broker_.askers_.emplace_back(this, header);
    }
    void on_closed(const Error&) override {}

    ScriptedBroker& broker_;
    net::Connection connection_;
  };

  Address address_;
  std::list<Session> sessions_;
  std::vector<std::pair<Session*, protocol::RequestHeader>> askers_;
  std::optional<net::Acceptor> acceptor_;
};

} // namespace beck::test
