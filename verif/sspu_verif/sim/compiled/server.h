// Serves the harness's calls over stdin and stdout, in a process of its own. See isolated.py.
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

namespace {

constexpr int STUCK = 3;  // The exit status when simulated time stands still.
struct Request {
  char name[24];
  int64_t arguments[5];
};

FILE *replies;
Harness *volatile served;
volatile int64_t requests;

void end_if_stuck(int) {
  static int64_t seen = -1;
  static int tenths = 0;
  const int64_t progress = requests + (served ? served->now : 0);
  tenths = progress == seen ? tenths + 1 : 0;
  seen = progress;
  if (tenths > setting("SSPU_STUCK_TENTHS", 100)) _exit(STUCK);
}

void answer(int64_t value) { std::fwrite(&value, sizeof value, 1, replies); }

}  // namespace

// What the Verilog prints must not get among the replies.
void take_stdout() {
  if (replies) return;
  replies = fdopen(dup(1), "wb");
  dup2(open("/dev/null", O_WRONLY), 1);
}

// The timer counts processor time, which neither a busy machine nor an idle caller adds to.
void start_guard() {
  struct sigaction action = {};
  action.sa_handler = end_if_stuck;
  action.sa_flags = SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  const itimerval tenth = {{0, 100000}, {0, 100000}};
  setitimer(ITIMER_PROF, &tenth, nullptr);
}

API void sim_serve() {
  take_stdout();
  start_guard();
  signal(SIGINT, SIG_DFL);
  Dl_info self;
  dladdr(reinterpret_cast<void *>(end_if_stuck), &self);
  void *library = dlopen(self.dli_fname, RTLD_LAZY);
  Harness *h = served = sim_new();
  for (Request request; std::fread(&request, sizeof request, 1, stdin); requests = requests + 1) {
    const int64_t *given = request.arguments;
    if (!std::strcmp(request.name, "sim_send")) {
      h->sending().resize_draft(given[0]);
      if (!std::fread(h->sending().draft, given[0], 1, stdin)) break;
      h->sending().push_draft(given[0]);
      continue;
    }
    if (!std::strcmp(request.name, "sim_pop")) {
      for (int64_t left = given[0]; left > 0; left--, h->popping().pop()) {
        answer(h->popping().front_size);
        std::fwrite(h->popping().front, 1, h->popping().front_size, replies);
      }
    } else {
      using Call = int64_t (*)(Harness *, int64_t, int64_t, int64_t, int64_t, int64_t);
      const auto call = reinterpret_cast<Call>(dlsym(library, request.name));
      answer(call(h, given[0], given[1], given[2], given[3], given[4]));
    }
    std::fflush(replies);
  }
  std::_Exit(0);
}
