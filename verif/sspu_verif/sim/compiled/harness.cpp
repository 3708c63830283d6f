// Clocks a compiled core through its ports, as two DMA engines and a processor would.
// "config.h" names the pin of each role, and includes the design as CXXRTL or Verilator made it.
// With FOUR_STATES the design is in Icarus or GHDL, which loads this library.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "config.h"
#include "packets.h"

#define PORT(role) top.PIN_##role

#ifdef FOUR_STATES
#include "vpi.h"
#endif

namespace {

// What a harness in a process of its own is told through its environment.
int64_t setting(const char *name, int64_t usual) {
  const char *value = std::getenv(name);
  return value ? std::atoll(value) : usual;
}

#ifndef FOUR_STATES
template <class Port> bool unknown(Port &) { return false; }
#endif

#if defined(CXXRTL_TOP)
template <size_t Bits> void *raw(cxxrtl::value<Bits> &port) { return port.data; }
template <size_t Bits> void *raw(cxxrtl::wire<Bits> &port) { return port.curr.data; }

struct Core {
  CXXRTL_TOP top;

  Core() { top.eval(); }

  // Calls `sample` while the outputs are as they are just before a rising edge.
  template <class Sample> void cycle(Sample sample) {
    if constexpr (SETTLES_IN_ONE_PASS) {
#ifdef PREVIOUS_CLOCK  // A design with no register has none.
      top.PREVIOUS_CLOCK.set(false);
#endif
      PORT(clock).set(true);
      top.eval();
      sample();
    } else {
      PORT(clock).set(false);
      top.step();
      sample();
      PORT(clock).set(true);
      top.eval();
    }
    Unwatched nobody;
    top.commit(nobody);
  }
};
#elif defined(VERILATED)
template <class Port> void *raw(Port &port) { return &port; }

// Each X, and each register with no initial value, is zeros in fill 0, ones in 1, and else noise.
struct Context : VerilatedContext {
  Context() {
    const int fill = OTHERS_VERILOG ? setting("SSPU_FILL", 2) : 0;
    randReset(std::min(fill, 2));
    randSeed(1 + 7919 * fill);
    traceEverOn(WAVES);
  }
};

struct Core {
  Context context;
  Vtop top{&context};

#if WAVES
  VerilatedVcdC waves;
  const int64_t first_cycle = setting("SSPU_WAVES_FROM", 0);
  int64_t cycles = 0;

  // Times are as under Icarus: a cycle takes 10 ns, and ends with a rising edge.
  void record(int picoseconds) {
    if (cycles >= first_cycle) {
      if (!waves.isOpen()) {
        top.trace(&waves, 99);
        waves.open("waves.vcd");
      }
      waves.dump(uint64_t(10000 * cycles + picoseconds));
      waves.flush();
    }
    cycles += picoseconds == 10000;
  }
#else
  void record(int) {}
#endif

  // Out of reset, so that the first one has an edge.
  Core() {
    PORT(clock) = PORT(in_valid) = PORT(out_ready) = 0;
    PORT(reset_n) = 1;
    top.eval();
  }

  template <class Sample> void cycle(Sample sample) {
    // Inputs change while the clock is still high, as a latch or a gated clock would notice.
    if (OTHERS_VERILOG || WAVES) top.eval();
    record(1);
    PORT(clock) = 0;
    top.eval();
    record(5000);
    sample();
    PORT(clock) = 1;
    top.eval();
    record(10000);
  }
};
#endif

// Every core keeps a port's bits in little-endian memory.
template <class Port> void set(Port &port, uint64_t value) {
  std::memcpy(raw(port), &value, std::min(sizeof port, sizeof value));
}
template <class Port> bool high(Port &port) { return *static_cast<uint8_t *>(raw(port)) & 1; }

// A partial beat's other bytes are junk, so that a core which uses them is found out.
constexpr uint8_t JUNK = 0xA5;
enum Status : int { DONE, MORE, HUNG, FAULTY };
enum Fault : int {
  NONE, BAD_KEEP, UNASKED, UNSTEADY, WRONG_USER, UNKNOWN_HANDSHAKE, UNKNOWN_RESULT, OUT_OF_TIME,
  WRONG_ID, RAISED_FAULT, FROM_ADAPTER
};

// The tuser of the beat with this number. Every bit changes often.
struct User {
  uint64_t words[(USER_BITS + 63) / 64 + 1] = {};

  explicit User(uint64_t beat) {
    for (int word = 0; 64 * word < USER_BITS; word++) {
      uint64_t mixed = (4 * beat + word + 1) * 0x9E3779B97F4A7C15u;
      mixed = (mixed ^ mixed >> 31) * 0xD6E8FEB86659FD93u;
      words[word] = (mixed ^ mixed >> 32) >> std::max(0, 64 * (word + 1) - USER_BITS);
    }
  }
};
constexpr int USER_BYTES = (USER_BITS + 7) / 8;

// Values that are noted one at a time, and handed over as one packet.
struct Log : Packets {
  size_t size = 0;

  template <class Value> void add(Value value) {
    if (size + sizeof value > draft_size) resize_draft(2 * size + 64);
    std::memcpy(&draft[size], &value, sizeof value);
    size += sizeof value;
  }

  void close() {
    push_draft(size);
    size = 0;
  }
};

// What sim_send and sim_pop work on. These are as in simulator.py.
enum Queue : int { DATA, IDS, IMAGES };

struct Harness : Core {
  Packets to_send;
  size_t sent = 0;
  bool offering = false;

  Packets received;
  size_t arrived = 0;
  // With `sparse`, each beat in both queues is whole, and a flag for each byte follows it.
  bool sparse = false;

  // A shared core's beats all have `context`. With none, `ids` has a byte for each beat in to_send.
  int64_t context = -1, queue = DATA;
  Packets ids, images;
  // The tid of each beat out; and for each image, the beats in by the end of its first cycle.
  Log ids_out, image_starts;
  size_t image_sent = 0;
  bool offering_word = false, context_fault = false;

  Packets &sending() { return queue == IDS ? ids : queue == IMAGES ? images : to_send; }
  Packets &popping() { return queue == IDS ? ids_out : queue == IMAGES ? image_starts : received; }

  uint64_t beats_in = 0, beats_out = 0;
  int64_t fault = NONE, fault_cycle = 0, fault_beat = 0;
  const int64_t last_cycle = WAVES ? setting("SSPU_WAVES_TO", INT64_MAX) : INT64_MAX;
  // When each beat of a job came out. An entry stands for beats in consecutive cycles.
  struct Burst { int64_t beat, cycle; } *bursts = nullptr;
  size_t burst_count = 0;
  bool timing = false;
  bool was_in_reset = false, ready_in_reset = false;
  bool stalled = false;
  uint8_t stalled_beat[2 * OUT_BYTES + USER_BYTES + 2];
  size_t wanted = 0;

  uint32_t gap_chance = 0, stall_chance = 0;
  uint64_t random_state = 1;
  int64_t now = 0, first_in = -1, last_out = -1, last_progress = 0;
  bool irq = false;

  bool chance(uint32_t threshold) {
    if (!threshold) return false;
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (random_state >> 32) <= threshold;
  }

  void note(int64_t found) {
    if (fault) return;
    fault = found;
    fault_cycle = now;
    fault_beat = beats_out;
  }

  ~Harness() { std::free(bursts); }

  void time_beat() {
    if (burst_count && last_out == now - 1) return;
    if (!(burst_count & (burst_count - 1)))  // It doubles at each power of two.
      bursts = static_cast<Burst *>(std::realloc(bursts, (2 * burst_count + 1) * sizeof *bursts));
    bursts[burst_count++] = {int64_t(beats_out), now};
  }

  size_t queued_beat_bytes() const { return sparse ? 2 * IN_BYTES : IN_BYTES; }

  void offer_beat() {
    const uint8_t *packet = to_send.front;
    const size_t left = to_send.front_size - sent;
    if (left >= IN_BYTES) {
      std::memcpy(raw(PORT(in_data)), &packet[sent], IN_BYTES);
    } else {
      std::memset(raw(PORT(in_data)), JUNK, IN_BYTES);
      std::memcpy(raw(PORT(in_data)), &packet[sent], left);
    }
#if IN_KEEP
    auto *keep = static_cast<uint8_t *>(raw(PORT(in_keep)));
    const int kept = std::min<size_t>(left, IN_BYTES);
    for (int byte = 0; 8 * byte < IN_BYTES; byte++)
      keep[byte] = (1 << std::clamp(kept - 8 * byte, 0, 8)) - 1;
    for (int byte = 0; sparse && byte < IN_BYTES; byte++)
      if (!packet[sent + IN_BYTES + byte]) keep[byte / 8] &= ~(1 << byte % 8);
#endif
#if USER_BITS
    std::memcpy(raw(PORT(in_user)), User(beats_in).words, USER_BYTES);
#endif
#ifdef PIN_in_id
    set(PORT(in_id), context < 0 ? ids.front[sent / queued_beat_bytes()] : context);
#endif
    set(PORT(in_last), left <= queued_beat_bytes());
    offering = true;
  }

  void beat_taken() {
    offering = false;
    last_progress = now;
    if (first_in < 0) first_in = now;
    beats_in++;
    sent += queued_beat_bytes();
    if (sent >= to_send.front_size) {
      to_send.pop();
      if (ids.count) ids.pop();
      sent = 0;
    }
  }

  void take_beat() {
    const bool last = high(PORT(out_last));
    if (arrived + 2 * OUT_BYTES > received.draft_size)
      received.resize_draft(2 * arrived + 64 * OUT_BYTES);
    uint8_t *beat = &received.draft[arrived];
    std::memcpy(beat, raw(PORT(out_data)), OUT_BYTES);
    size_t kept = OUT_BYTES;
#if OUT_KEEP
    const auto *keep = static_cast<uint8_t *>(raw(PORT(out_keep)));
    for (size_t byte = 0; byte < OUT_BYTES; byte++) {
      const bool flag = keep[byte / 8] >> byte % 8 & 1;
      if (sparse) beat[kept++] = flag;
      else if (!flag) kept = std::min(kept, byte);
      else if (kept < byte) note(BAD_KEEP);
    }
    if (kept < OUT_BYTES && !last) note(BAD_KEEP);
#endif
    if (BEAT_FOR_BEAT && beats_out >= beats_in) note(UNASKED);
#if USER_BITS
    if (std::memcmp(raw(PORT(out_user)), User(beats_out).words, USER_BYTES)) note(WRONG_USER);
#endif
#ifdef PIN_out_id
    const uint8_t id = *static_cast<uint8_t *>(raw(PORT(out_id)));
    if (context < 0) ids_out.add(id);
    else if (id != context) note(WRONG_ID);
#endif
    if (timing) time_beat();
    beats_out++;
    arrived += kept;
    last_out = now;
    if (last) {
      if (received.count < wanted) last_progress = now;
      received.push_draft(arrived);
      arrived = 0;
    }
  }

  // A beat that was refused must be offered again, as it was.
  void watch_stall(bool valid, bool ready) {
    uint8_t beat[sizeof stalled_beat] = {high(PORT(out_last))};
    std::memcpy(&beat[1], raw(PORT(out_data)), OUT_BYTES);
#if OUT_KEEP
    std::memcpy(&beat[1 + OUT_BYTES], raw(PORT(out_keep)), (OUT_BYTES + 7) / 8);
#endif
#if USER_BITS
    std::memcpy(&beat[1 + 2 * OUT_BYTES], raw(PORT(out_user)), USER_BYTES);
#endif
#ifdef PIN_out_id
    std::memcpy(&beat[sizeof beat - 1], raw(PORT(out_id)), 1);
#endif
    if (stalled && (!valid || std::memcmp(beat, stalled_beat, sizeof beat))) note(UNSTEADY);
    std::memcpy(stalled_beat, beat, sizeof beat);
    stalled = valid && !ready;
  }

  void watch_for_x(bool valid) {
    bool handshake = unknown(PORT(in_ready)) || unknown(PORT(out_valid));
    bool result = valid && (unknown(PORT(out_data)) || unknown(PORT(out_last)));
#if OUT_KEEP
    result |= valid && unknown(PORT(out_keep));
#endif
#if USER_BITS
    result |= valid && unknown(PORT(out_user));
#endif
#ifdef PIN_out_id
    result |= valid && unknown(PORT(out_id));
    handshake |= unknown(PORT(context_fault));
#endif
#ifdef PIN_load_data
    handshake |= unknown(PORT(load_ready));
#endif
#ifdef PIN_fault
    handshake |= unknown(PORT(handshake));
    result |= unknown(PORT(fault));
#endif
    if (handshake) note(UNKNOWN_HANDSHAKE);
    if (result) note(UNKNOWN_RESULT);
  }

  void sample_streams(bool ready) {
    const bool taking = high(PORT(in_ready)), valid = high(PORT(out_valid));
    ready_in_reset |= was_in_reset && taking;
    watch_for_x(valid);
    if (WAVES && now > last_cycle) note(OUT_OF_TIME);
#ifdef PIN_fault
    if (const int flags = *static_cast<uint8_t *>(raw(PORT(fault)))) note(FROM_ADAPTER + flags);
#endif
    if (offering && taking) beat_taken();
    // A command may abort a device's transfer, and so take a beat back.
    if (!CONTROL && (stalled || (valid && !ready))) watch_stall(valid, ready);
    if (ready && valid) take_beat();
#ifdef PIN_context_fault
    context_fault = high(PORT(context_fault));
    if (context_fault && context >= 0) note(RAISED_FAULT);
#endif
    sample_load();
  }

#ifdef PIN_load_data
  void drive_load() {
    if (!offering_word && images.count && !chance(gap_chance)) {
      std::memcpy(raw(PORT(load_data)), &images.front[image_sent], 4);
      set(PORT(load_last), image_sent + 4 == images.front_size);
      offering_word = true;
    }
    set(PORT(load_valid), offering_word);
  }

  void sample_load() {
    const bool taking = high(PORT(load_ready));
    ready_in_reset |= was_in_reset && taking;
    if (!(offering_word && taking)) return;
    if (!image_sent) image_starts.add(beats_in);
    offering_word = false;
    last_progress = now;
    image_sent += 4;
    if (image_sent == images.front_size) {
      images.pop();
      image_sent = 0;
    }
  }
#else
  void drive_load() {}
  void sample_load() {}
#endif

#if CONTROL
  // The one AXI4-Lite access in flight.
  bool accessing = false, address_taken, data_taken, read_taken;
  uint32_t read_data = 0, response = 0;

  void sample_control() {
    irq = high(PORT(irq));
    address_taken = high(PORT(control_awready));
    data_taken = high(PORT(control_wready));
    read_taken = high(PORT(control_arready));
    if (high(PORT(control_bvalid))) {
      response = *static_cast<uint8_t *>(raw(PORT(control_bresp)));
      accessing = false;
    }
    if (high(PORT(control_rvalid))) {
      response = *static_cast<uint8_t *>(raw(PORT(control_rresp)));
      std::memcpy(&read_data, raw(PORT(control_rdata)), sizeof read_data);
      accessing = false;
    }
  }

  void retire_requests(bool all) {
    if (all || address_taken) set(PORT(control_awvalid), 0);
    if (all || data_taken) set(PORT(control_wvalid), 0);
    if (all || read_taken) set(PORT(control_arvalid), 0);
  }
#else
  void sample_control() {}
  void retire_requests(bool) {}
#endif

  // Kept out of line so that the design is compiled into one place only.
  __attribute__((noinline)) void tick(bool running = true) {
    if (!offering && to_send.count && !chance(gap_chance)) offer_beat();
    const bool ready = running && !chance(stall_chance);
    set(PORT(reset_n), running);
    set(PORT(in_valid), offering);
    set(PORT(out_ready), ready);
    drive_load();
    cycle([&] {
      if (running) sample_streams(ready);
      sample_control();
    });
    retire_requests(false);
    was_in_reset = !running;
    now++;
  }

  void discard() {
    to_send.clear();
    received.clear();
    ids.clear();
    images.clear();
    sent = arrived = image_sent = ids_out.size = image_starts.size = 0;
    offering_word = false;
    beats_in = beats_out = 0;
    offering = stalled = sparse = timing = false;
    fault = NONE;
  }

  void reset() {
    discard();
    retire_requests(true);
    tick(false);
    irq = context_fault = false;
  }
};

}  // namespace

#if defined(VERILATED) && OTHERS_VERILOG
// Such Verilog runs in a process of its own, whose last words are the cause of its end.
void vl_fatal(const char *file, int line, const char *, const char *cause) {
  std::fprintf(stderr, "\n%s:%d: %s\n", file ? file : "", line, cause);
  std::_Exit(1);
}
void vl_finish(const char *file, int line, const char *scope) {
  vl_fatal(file, line, scope, "it called $finish");
}
void vl_stop(const char *file, int line, const char *scope) {
  vl_fatal(file, line, scope, "it called $stop, $error or $fatal");
}
#endif

#define API extern "C" __attribute__((visibility("default")))

API Harness *sim_new() { return new Harness; }
API void sim_free(Harness *h) { delete h; }
API void sim_reset(Harness *h) { h->reset(); }
API int64_t sim_now(Harness *h) { return h->now; }
API int64_t sim_irq(Harness *h) { return h->irq; }
API int64_t sim_packets_unsent(Harness *h) { return h->to_send.count; }
API int64_t sim_packets_received(Harness *h) { return h->received.count; }
API int64_t sim_bytes_arriving(Harness *h) { return h->arrived; }
API int64_t sim_beats_in(Harness *h) { return h->beats_in; }
API int64_t sim_beats_out(Harness *h) { return h->beats_out; }
API int64_t sim_stalled(Harness *h) { return h->stalled; }
API int64_t sim_fault(Harness *h) { return h->fault; }
API int64_t sim_fault_cycle(Harness *h) { return h->fault_cycle; }
API int64_t sim_fault_beat(Harness *h) { return h->fault_beat; }
API int64_t sim_ready_in_reset(Harness *h) { return h->ready_in_reset; }
API int64_t sim_context_fault(Harness *h) { return h->context_fault; }
API int64_t sim_images_unsent(Harness *h) { return h->images.count; }
API void sim_use_context(Harness *h, int64_t context) { h->context = context; }
API void sim_use_queue(Harness *h, int64_t queue) { h->queue = queue; }
API void sim_close_log(Harness *h) { static_cast<Log &>(h->popping()).close(); }
API void sim_go_sparse(Harness *h) { h->sparse = true; }

API void sim_stall(Harness *h, int64_t gap_chance, int64_t stall_chance, int64_t seed) {
  h->gap_chance = gap_chance;
  h->stall_chance = stall_chance;
  h->random_state = seed;
}

// Cycles from the first beat in to the last beat out, since this was last asked.
API int64_t sim_take_span(Harness *h) {
  const int64_t span = h->first_in < 0 ? 0 : h->last_out - h->first_in + 1;
  h->first_in = -1;
  return span;
}

// Forget when earlier beats came out. Gives their number.
API int64_t sim_start_timing(Harness *h) {
  h->timing = true;
  h->burst_count = 0;
  return h->beats_out;
}

// The cycle in which this beat came out; for a negative one, that of the last.
API int64_t sim_cycle_of(Harness *h, int64_t beat) {
  for (size_t at = h->burst_count; at-- > 0;)
    if (h->bursts[at].beat <= beat) return h->bursts[at].cycle + beat - h->bursts[at].beat;
  return h->last_out;
}

API void sim_send(Harness *h, const uint8_t *data, int64_t size) {
  h->sending().resize_draft(size);
  std::memcpy(h->sending().draft, data, size);
  h->sending().push_draft(size);
}

API void sim_discard(Harness *h) { h->discard(); }

API void sim_tick(Harness *h, int64_t cycles, int64_t until_irq) {
  while (cycles-- > 0) {
    h->tick();
    if ((until_irq && h->irq) || (WAVES && h->now > h->last_cycle)) break;
  }
}

// Runs until `packets` have arrived and, with `flush`, all are sent; or for `budget` cycles.
API int64_t sim_run(Harness *h, int64_t packets, int64_t flush, int64_t patience, int64_t budget,
                    int64_t resume) {
  if (!resume) h->last_progress = h->now;
  h->wanted = packets;
  while (!h->fault && (h->received.count < h->wanted || (flush && (h->to_send.count || h->images.count)))) {
    if (h->now - h->last_progress > patience) return HUNG;
    if (budget-- == 0) return MORE;
    h->tick();
  }
  return h->fault ? FAULTY : DONE;
}

API int64_t sim_next_size(Harness *h) { return h->popping().front_size; }

API void sim_pop(Harness *h, uint8_t *data) {
  std::copy_n(h->popping().front, h->popping().front_size, data);
  h->popping().pop();
}

#if CONTROL
// Returns the response code above the 32 bits read, or -1 if none came.
API int64_t sim_access(Harness *h, int64_t write, int64_t address, int64_t value,
                       int64_t patience) {
  set(h->PORT(control_bready), 1);
  set(h->PORT(control_rready), 1);
  if (write) {
    set(h->PORT(control_awaddr), address);
    set(h->PORT(control_wdata), value);
    set(h->PORT(control_wstrb), 0xF);
    set(h->PORT(control_awvalid), 1);
    set(h->PORT(control_wvalid), 1);
  } else {
    set(h->PORT(control_araddr), address);
    set(h->PORT(control_arvalid), 1);
  }
  for (h->accessing = true; h->accessing; h->tick())
    if (patience-- == 0) return -1;
  return int64_t(h->response) << 32 | h->read_data;
}
#endif

#ifdef PIN_switch
API void sim_switch(Harness *h, int64_t value) { set(h->PORT(switch), value); }
#endif

#if ISOLATED
#include "server.h"
#endif
