#include "net/http_server.h"

#include "base/text.h"

#include <algorithm>
#include <cerrno>
#include <sys/socket.h>

namespace beck::net {
namespace {

enum class Phase : uint8_t {
  receiving,
  waiting,
  sending,
  /// Closing a socket with unread bytes resets it, which could take the answer from the client.
  draining,
};

std::string_view phrase_of(HttpStatus status) {
  switch (status) {
  case HttpStatus::ok:
    return "OK";
  case HttpStatus::bad_request:
    return "Bad Request";
  case HttpStatus::not_found:
    return "Not Found";
  case HttpStatus::method_not_allowed:
    return "Method Not Allowed";
  case HttpStatus::header_too_large:
    return "Request Header Fields Too Large";
  case HttpStatus::unavailable:
    break;
  }
  return "Service Unavailable";
}

bool has_whole_header(std::string_view text) {
  return text.find("\n\r\n") != std::string_view::npos ||
         text.find("\n\n") != std::string_view::npos;
}

bool may_try_again() {
  return errno == EAGAIN || errno == EINTR;
}

} // namespace

HttpResponse HttpResponse::text(HttpStatus status, std::string body) {
  return {status, std::make_shared<std::string>(std::move(body))};
}

struct HttpServer::Client {
  uint64_t number = 0;
  Descriptor socket;
  std::optional<ReadinessWatcher> watcher;
  std::optional<Timer> deadline;
  Phase phase = Phase::receiving;
  /// The request's, and then the response's.
  std::string header;
  bool wants_body = true;
  std::shared_ptr<const std::string> body;
  size_t sent_bytes = 0;
};

HttpServer::HttpServer(EventLoop& loop, Descriptor listener, Handler handler)
    : loop_(loop), handler_(std::move(handler)),
      acceptor_(loop, std::move(listener),
                [this](Descriptor socket) { accept(std::move(socket)); }) {}

HttpServer::~HttpServer() = default;

void HttpServer::accept(Descriptor socket) {
  if (clients_.size() >= max_connections) {
    // One that waits for its answer is the last to go, since the delay is not its own.
    const auto slow = std::ranges::find_if(
        clients_, [](const auto& entry) { return entry.second->phase != Phase::waiting; });
    clients_.erase(slow != clients_.end() ? slow : clients_.begin());
  }
  Client& client = *(clients_[next_number_] = std::make_unique<Client>());
  client.number = next_number_++;
  client.socket = std::move(socket);
  client.watcher
      .emplace(loop_, client.socket.number(),
               [this, &client](int /*events*/) {
                 client.phase == Phase::sending ? transmit(client) : receive(client);
               })
      .watch(ReadinessWatcher::readable);
  limit_time(client, max_request_ms);
  receive(client);
}

void HttpServer::limit_time(Client& client, int64_t limit_ms) {
  client.deadline.emplace(loop_).start(limit_ms, [this, &client] { close(client); });
}

void HttpServer::receive(Client& client) {
  char buffer[max_header_bytes];
  const ssize_t count = recv(client.socket.number(), buffer, sizeof buffer, 0);
  if (count == 0 || (count < 0 && !may_try_again())) {
    close(client);
    return;
  }
  if (count < 0 || client.phase != Phase::receiving) {
    return;
  }
  client.header.append(buffer, std::min<size_t>(count, max_header_bytes - client.header.size()));
  if (has_whole_header(client.header)) {
    on_request(client);
  } else if (client.header.size() == max_header_bytes) {
    respond(client, HttpResponse::text(HttpStatus::header_too_large,
                                       fmt::format("the header is over the limit of {} bytes\n",
                                                   max_header_bytes)));
  }
}

void HttpServer::on_request(Client& client) {
  const std::string line = client.header.substr(0, client.header.find_first_of("\r\n"));
  const std::vector<std::string_view> words = split(line, ' ');
  if (words.size() != 3 || !words[2].starts_with("HTTP/1.")) {
    respond(client, HttpResponse::text(HttpStatus::bad_request, "this port speaks HTTP/1.1\n"));
    return;
  }
  if (words[0] != "GET" && words[0] != "HEAD") {
    respond(client, HttpResponse::text(HttpStatus::method_not_allowed, "use GET or HEAD\n"));
    return;
  }
  client.wants_body = words[0] == "GET";
  client.phase = Phase::waiting;
  client.watcher->watch(0);
  limit_time(client, max_response_ms);
  handler_(words[1].substr(0, words[1].find('?')),
           [this, number = client.number](const HttpResponse& response) {
             if (const auto found = clients_.find(number); found != clients_.end()) {
               respond(*found->second, response);
             }
           });
}

void HttpServer::respond(Client& client, const HttpResponse& response) {
  client.header = fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n"
                              "Allow: GET, HEAD\r\nConnection: close\r\n\r\n",
                              static_cast<int>(response.status), phrase_of(response.status),
                              response.content_type, response.body->size());
  client.body = client.wants_body ? response.body : nullptr;
  client.phase = Phase::sending;
  transmit(client);
}

void HttpServer::transmit(Client& client) {
  const std::string_view header = client.header;
  const std::string_view body = client.body ? *client.body : std::string_view();
  while (client.sent_bytes < header.size() + body.size()) {
    const std::string_view rest = client.sent_bytes < header.size()
                                      ? header.substr(client.sent_bytes)
                                      : body.substr(client.sent_bytes - header.size());
    const ssize_t count = send(client.socket.number(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0) {
      may_try_again() ? client.watcher->watch(ReadinessWatcher::writable) : close(client);
      return;
    }
    client.sent_bytes += count;
  }
  client.body.reset();
  client.phase = Phase::draining;
  shutdown(client.socket.number(), SHUT_WR);
  client.watcher->watch(ReadinessWatcher::readable);
}

void HttpServer::close(const Client& client) {
  const uint64_t number = client.number;
  clients_.erase(number);
}

} // namespace beck::net
