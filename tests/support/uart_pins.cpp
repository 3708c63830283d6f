// A host's serial port, joined to the pins of a board's top level. It shares no code with the bridge.
#include <cstdint>
#include <deque>

#include "Vtop.h"

struct Bench {
  VerilatedContext context;
  Vtop top{&context};
  double bit;  // Cycles of the board's clock in one of the host's bits.
  double now = 0, quiet_since = 0;

  std::deque<uint8_t> to_send, received;
  double sending_since = -1, receiving_since = -1;
  int bits_received = 0, byte = 0;

  // Bytes follow each other with no gap, which is the hardest case for the board.
  void drive() {
    if (sending_since >= 0 && now >= sending_since + 10 * bit) {
      to_send.pop_front();
      sending_since = to_send.empty() ? -1 : sending_since + 10 * bit;
    }
    if (sending_since < 0 && !to_send.empty()) sending_since = now;
    top.uart_rx = 1;
    if (sending_since < 0) return;
    top.uart_rx = (0x200 | to_send.front() << 1) >> int((now - sending_since) / bit) & 1;
    quiet_since = now;
  }

  void sample() {
    if (receiving_since < 0 && !top.uart_tx) receiving_since = now, bits_received = byte = 0;
    if (receiving_since < 0 || now < receiving_since + (bits_received + 0.5) * bit) return;
    byte |= top.uart_tx << bits_received++;
    quiet_since = now;
    if (bits_received < 10) return;
    if ((byte & 0x201) == 0x200) received.push_back(byte >> 1);
    receiving_since = -1;
  }

  void cycle() {
    drive();
    top.clk = 0;
    top.eval();
    sample();
    top.clk = 1;
    top.eval();
    now++;
  }
};

#define API extern "C" __attribute__((visibility("default")))

API Bench *bench_new(double cycles_in_a_bit) {
  auto *bench = new Bench;
  bench->bit = cycles_in_a_bit;
  while (bench->now < 1000) bench->cycle();
  return bench;
}

API void bench_free(Bench *bench) { delete bench; }

API void bench_write(Bench *bench, const uint8_t *data, int size) {
  bench->to_send.insert(bench->to_send.end(), data, data + size);
}

// Runs until a frame has come out, or both lines have been quiet for `patience` cycles.
API int bench_read(Bench *bench, uint8_t *data, int size, int patience) {
  auto &received = bench->received;
  bench->quiet_since = bench->now;
  while (bench->now - bench->quiet_since < patience && int(received.size()) < size &&
         (received.size() < 2 || received.back()))
    bench->cycle();
  int count = 0;
  for (; !received.empty(); received.pop_front()) data[count++] = received.front();
  return count;
}
