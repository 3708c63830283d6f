/* TCP connections and serial ports, on POSIX. */
/* SPDX-License-Identifier: Apache-2.0 */

/* These bring back what -std=c99 hides. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE 1
#endif
#ifndef _DARWIN_C_SOURCE
#define _DARWIN_C_SOURCE 1
#endif

#include "sspu_line.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/serial.h>
#define PASTE(a, b) a##b
#define SPEED(baud) PASTE(B, baud)
#elif defined(__APPLE__)
/* There tcsetattr refuses a speed as high as ours, and an ioctl sets it afterwards. */
#include <IOKit/serial/ioss.h>
#define SPEED(baud) B9600
#else
#define SPEED(baud) (baud)
#endif

#define TCP "tcp://"
#define STUCK_MS SSPU_WIRE_HELLO_PATIENCE_MS

int sspu_line_fail(sspu_link *link, const char *format, ...) {
  va_list values;
  va_start(values, format);
  vsnprintf(link->reason, sizeof link->reason, format, values);
  va_end(values);
  return -1;
}

void sspu_line_close(sspu_link *link) {
  if (link->descriptor >= 0) close(link->descriptor);
  link->descriptor = -1;
  link->in_session = 0;
  link->unread_at = link->unread_end = link->frame_bytes = 0;
}

static int broken(sspu_link *link, const char *cause) {
  sspu_line_close(link);
  return sspu_line_fail(link, "%.150s: %s", link->address, cause);
}

int64_t sspu_line_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int sspu_line_nonce(sspu_link *link, uint8_t *nonce) {
  return getentropy(nonce, SSPU_WIRE_NONCE_BYTES) ? broken(link, strerror(errno)) : 0;
}

/* Whether the line became ready before the deadline. A signal does not cut the wait short. */
static int is_ready(const sspu_link *link, short event, int64_t deadline) {
  struct pollfd wanted = {link->descriptor, event, 0};
  for (int64_t left; (left = deadline - sspu_line_milliseconds()) > 0;)
    if (poll(&wanted, 1, (int)left) > 0) return 1;
  return 0;
}

static int may_try_again(void) { return errno == EAGAIN || errno == EINTR; }

static int connect_to(sspu_link *link, const struct addrinfo *host) {
  int error = 0, on = 1, descriptor = socket(host->ai_family, host->ai_socktype, 0);
  socklen_t size = sizeof error;
  link->descriptor = descriptor;
  if (descriptor < 0 || fcntl(descriptor, F_SETFD, FD_CLOEXEC) ||
      fcntl(descriptor, F_SETFL, O_NONBLOCK) ||
      setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) ||
      (connect(descriptor, host->ai_addr, host->ai_addrlen) && errno != EINPROGRESS))
    error = errno;
  else if (!is_ready(link, POLLOUT, sspu_line_milliseconds() + STUCK_MS))
    error = ETIMEDOUT;
  else if (getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &error, &size))
    error = errno;
  return error ? broken(link, strerror(error)) : 0;
}

/* HOST:PORT, where an IPv6 host stands in brackets. */
static int open_tcp(sspu_link *link, const char *text) {
  char host[256], port[6];
  int end = 0, error;
  struct addrinfo wanted = {0}, *found;
  const char *form = text[0] == '[' ? "[%255[^]]]:%5[0-9]%n" : "%255[^]:/@ []:%5[0-9]%n";
  if (sscanf(text, form, host, port, &end) != 2 || text[end] || atoi(port) > 65535)
    return broken(link, "it is not tcp://HOST:PORT, with a port of at most 65535");
  wanted.ai_socktype = SOCK_STREAM;
  wanted.ai_flags = AI_NUMERICSERV;
  if ((error = getaddrinfo(host, port, &wanted, &found))) return broken(link, gai_strerror(error));
  error = -1;
  for (const struct addrinfo *each = found; each && error; each = each->ai_next)
    error = connect_to(link, each);
  freeaddrinfo(found);
  return error;
}

/* An FTDI chip otherwise holds each short reply for 16 ms. Other ports may lack the setting. */
static void ask_for_low_latency(int descriptor) {
#ifdef __linux__
  struct serial_struct port;
  if (ioctl(descriptor, TIOCGSERIAL, &port)) return;
  port.flags |= (int)ASYNC_LOW_LATENCY;
  ioctl(descriptor, TIOCSSERIAL, &port);
#else
  (void)descriptor;
#endif
}

static int open_serial(sspu_link *link) {
  struct termios mode;
  link->descriptor = open(link->address, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  if (link->descriptor < 0) return broken(link, strerror(errno));
  if (tcgetattr(link->descriptor, &mode)) return broken(link, "it is not a serial device");
  if (flock(link->descriptor, LOCK_EX | LOCK_NB))
    return broken(link, errno == EWOULDBLOCK ? "another client has the device" : strerror(errno));
  mode.c_iflag = mode.c_oflag = mode.c_lflag = 0;
  mode.c_cflag = CS8 | CREAD | CLOCAL;
  mode.c_cc[VMIN] = 1; /* So that a read gives 0 only when the port is gone. */
  mode.c_cc[VTIME] = 0;
  if (cfsetspeed(&mode, SPEED(SSPU_WIRE_BAUD)) || tcsetattr(link->descriptor, TCSANOW, &mode))
    return broken(link, strerror(errno));
#ifdef __APPLE__
  speed_t speed = SSPU_WIRE_BAUD;
  if (ioctl(link->descriptor, IOSSIOSPEED, &speed)) return broken(link, strerror(errno));
#endif
  ask_for_low_latency(link->descriptor);
  return 0;
}

int sspu_line_open(sspu_link *link) {
  const char *address = link->address;
  link->is_socket = !strncmp(address, TCP, strlen(TCP));
  if (link->is_socket) return open_tcp(link, address + strlen(TCP));
  if (strchr(address, '/') && !strstr(address, "://")) return open_serial(link);
  return sspu_line_fail(link, "an address is tcp://HOST:PORT or a serial device's path, not '%s'",
                        address);
}

int sspu_line_write(sspu_link *link, const uint8_t *bytes, size_t count) {
  int64_t deadline = sspu_line_milliseconds() + STUCK_MS;
  while (count) {
    /* A server that has left must not end the program with SIGPIPE. */
    ssize_t written = link->is_socket ? send(link->descriptor, bytes, count, MSG_NOSIGNAL)
                                      : write(link->descriptor, bytes, count);
    if (written > 0) {
      bytes += written;
      count -= (size_t)written;
    } else if (written < 0 && !may_try_again()) {
      return broken(link, strerror(errno));
    } else if (!is_ready(link, POLLOUT, deadline)) {
      return broken(link, "it takes no more bytes");
    }
  }
  return 0;
}

int sspu_line_read(sspu_link *link, int milliseconds) {
  ssize_t count;
  link->unread_at = link->unread_end = 0;
  if (!is_ready(link, POLLIN, sspu_line_milliseconds() + milliseconds)) return 0;
  count = read(link->descriptor, link->unread, sizeof link->unread);
  if (count < 0) return may_try_again() ? 0 : broken(link, strerror(errno));
  if (!count) return broken(link, "the other end closed the connection");
  link->unread_end = (size_t)count;
  return 0;
}
