// A core that lives in a four-state simulator, which loads this library through VPI.
//
// The simulator owns the main loop, so the harness runs on a stack of its own and the two take
// turns. Only callbacks and binary strings are used, which every VPI has.
#ifdef __APPLE__
#define _XOPEN_SOURCE 700
#endif
#include <ucontext.h>
#include <unistd.h>
#include <vpi_user.h>

#include <string>

extern "C" void sim_serve();
void start_guard();
void take_stdout();

namespace {

ucontext_t simulator_side, harness_side;

void call_back(int reason, uint64_t delay, PLI_INT32 (*routine)(p_cb_data)) {
  s_vpi_time time = {vpiSimTime, uint32_t(delay >> 32), uint32_t(delay)};
  s_cb_data request = {reason, routine, nullptr, &time};
  vpi_free_object(vpi_register_cb(&request));
}

PLI_INT32 resume(p_cb_data) { return swapcontext(&simulator_side, &harness_side); }

void let_pass(uint64_t ticks) {
  call_back(cbAfterDelay, ticks, resume);
  swapcontext(&harness_side, &simulator_side);
}

std::string top_name() {
#ifdef GHDL_TOP
  return GHDL_TOP;
#endif
  s_vpi_vlog_info info;
  vpi_get_vlog_info(&info);
  for (int at = 0; at < info.argc; at++)
    if (!std::strncmp(info.argv[at], "+top=", 5)) return info.argv[at] + 5;
  return "";
}

// A port, with its bits in little-endian memory as the other simulators have them.
template <int Bits> struct Pin {
  uint8_t data[(Bits + 63) / 64 * 8] = {};
  bool unknown = false;
  char text[Bits + 1] = {};
  vpiHandle handle;

  explicit Pin(const char *name) {
    handle = vpi_handle_by_name((top_name() + "." + name).data(), nullptr);
    if (handle) return;
    std::fprintf(stderr, "\nthe simulator has no port %s\n", name);
    std::_Exit(1);
  }

  void put() {
    bool changed = false;
    for (int bit = 0; bit < Bits; bit++) {
      const char level = '0' + (data[bit / 8] >> bit % 8 & 1);
      changed |= text[Bits - 1 - bit] != level;
      text[Bits - 1 - bit] = level;
    }
    s_vpi_value value = {vpiBinStrVal, {text}};
    if (changed) vpi_put_value(handle, &value, nullptr, vpiNoDelay);
  }

  void get() {
    s_vpi_value value = {vpiBinStrVal};
    vpi_get_value(handle, &value);
    std::memset(data, 0, sizeof data);
    unknown = false;
    for (int bit = 0; bit < Bits; bit++) {
      const char level = value.value.str[Bits - 1 - bit];
      data[bit / 8] |= (level == '1') << bit % 8;
      unknown |= level != '0' && level != '1';
    }
  }
};

template <int Bits> void *raw(Pin<Bits> &pin) { return pin.data; }
template <int Bits> bool unknown(Pin<Bits> &pin) { return pin.unknown; }

struct Core {
#define DECLARE(name, bits) Pin<bits> name{#name};
  struct {
    INPUT_PINS(DECLARE) OUTPUT_PINS(DECLARE)
  } top;
  uint64_t half_period = 5;

  // Out of reset, so that the first one has an edge.
  Core() {
    for (int unit = vpi_get(vpiTimePrecision, nullptr); unit < -9; unit++) half_period *= 10;
    drive(PORT(reset_n), 1);
    drive(PORT(clock), 0);
  }

  static void drive(Pin<1> &pin, bool level) {
    pin.data[0] = level;
    pin.put();
  }

  // Inputs change one tick after a rising edge, when all that it set off has settled.
  template <class Sample> void cycle(Sample sample) {
#define PUT(name, bits) top.name.put();
#define GET(name, bits) top.name.get();
    let_pass(1);
    INPUT_PINS(PUT)
    let_pass(half_period - 1);
    drive(PORT(clock), 0);
    let_pass(half_period);
    OUTPUT_PINS(GET)
    sample();
#if defined(GHDL_TOP) && WAVES
    std::fflush(nullptr);  // This process is killed, and never closes its waveform.
#endif
    drive(PORT(clock), 1);
  }
};

PLI_INT32 begin(p_cb_data) {
  constexpr size_t STACK_BYTES = 64 << 20;  // The simulator recurses on it, to settle an input.
  start_guard();
  getcontext(&harness_side);
  harness_side.uc_stack.ss_sp = std::malloc(STACK_BYTES);
  harness_side.uc_stack.ss_size = STACK_BYTES;
  makecontext(&harness_side, sim_serve, 0);
  call_back(cbAfterDelay, 0, resume);
  return 0;
}

PLI_INT32 end(p_cb_data) { return std::fputs("\nit called $finish, $stop or $fatal\n", stderr); }

void on_loading() {
  take_stdout();
  call_back(cbStartOfSimulation, 0, begin);
#ifdef GHDL_TOP
  dup2(2, 1);  // GHDL says on stdout why it ends.
#else
  call_back(cbEndOfSimulation, 0, end);
#endif
}

}  // namespace

extern "C" {
__attribute__((visibility("default"))) void (*vlog_startup_routines[])() = {on_loading, nullptr};
}
