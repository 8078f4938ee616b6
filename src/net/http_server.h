#pragma once

#include "net/acceptor.h"

#include <map>

namespace beck::net {

enum class HttpStatus : int16_t {
  ok = 200,
  bad_request = 400,
  not_found = 404,
  method_not_allowed = 405,
  header_too_large = 431,
  unavailable = 503,
};

struct HttpResponse {
  static HttpResponse text(HttpStatus status, std::string body);

  HttpStatus status = HttpStatus::ok;
  /// Shared, since many may wait for the same one.
  std::shared_ptr<const std::string> body;
  std::string_view content_type = "text/plain; charset=utf-8";
};

/// As much of HTTP/1.1 as a scraper or a probe needs: one GET or HEAD on each connection. It
/// belongs to its loop.
class HttpServer {
public:
  static constexpr size_t max_header_bytes = 8 * kibibyte;
  /// One more takes the place of an earlier one, so that idle clients cannot lock a probe out.
  static constexpr size_t max_connections = 32;
  static constexpr int64_t max_request_ms = 5'000;
  static constexpr int64_t max_response_ms = 30'000;

  /// To be called once, on the loop, while the server exists. The client may have gone by then.
  using Respond = Callback<void(const HttpResponse&)>;
  /// The path has no query, and lasts only for the call.
  using Handler = Callback<void(std::string_view path, Respond)>;

  HttpServer(EventLoop& loop, Descriptor listener, Handler handler);
  ~HttpServer();

private:
  struct Client;

  void accept(Descriptor socket);
  void limit_time(Client& client, int64_t limit_ms);
  void receive(Client& client);
  void on_request(Client& client);
  void respond(Client& client, const HttpResponse& response);
  void transmit(Client& client);
  void close(const Client& client);

  EventLoop& loop_;
  const Handler handler_;
  /// By number, so the oldest is first.
  std::map<uint64_t, std::unique_ptr<Client>> clients_;
  uint64_t next_number_ = 0;
  Acceptor acceptor_;
};

} // namespace beck::net
