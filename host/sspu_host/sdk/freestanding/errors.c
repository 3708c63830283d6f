/* The SSPU library's freestanding part: errors, the driver, the fixed-point calls and SGBMV. */
/* SPDX-License-Identifier: Apache-2.0 */

#include "sspu.h"

#include <stdarg.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* ---- Errors ----
   A call's first failure sets dev->status to the status of the step that it is in. From then on
   nothing reaches the bus, so a job is written as a straight list of steps. */

static const char *const step_names[] = SSPU_STEP_NAMES;

static void say_character(sspu_device *dev, size_t *length, char character) {
  if (*length + 1 >= sizeof dev->error) return;
  dev->error[(*length)++] = (unsigned char)character < ' ' ? ' ' : character;
  dev->error[*length] = '\0';
}

static void say(sspu_device *dev, size_t *length, const char *text) {
  while (*text) say_character(dev, length, *text++);
}

static void say_number(sspu_device *dev, size_t *length, unsigned long number, unsigned base) {
  unsigned long place = 1;
  while (number / place >= base) place *= base;
  for (; place; place /= base) say_character(dev, length, "0123456789abcdef"[number / place % base]);
}

/* `format` may have %s, %ld and %lx. */
#ifdef __GNUC__
__attribute__((format(printf, 2, 3)))
#endif
static void fail(sspu_device *dev, const char *format, ...) {
  size_t length = 0, step = (size_t)-dev->step;
  va_list values;
  if (dev->status) return;
  dev->status = dev->step;
  if (dev->error[0]) return; /* Cleaning up has failed too, and the first cause matters more. */
  if (step < COUNT_OF(step_names)) {
    say(dev, &length, step_names[step]);
    say(dev, &length, " failed: ");
  }
  va_start(values, format);
  for (; *format; format++) {
    if (*format != '%') {
      say_character(dev, &length, *format);
    } else if (*++format == 's') {
      say(dev, &length, va_arg(values, const char *));
    } else if (*++format == 'x') {
      say_number(dev, &length, va_arg(values, unsigned long), 16);
    } else {
      long number = va_arg(values, long);
      if (number < 0) say(dev, &length, "-");
      say_number(dev, &length, number < 0 ? 0 - (unsigned long)number : (unsigned long)number, 10);
    }
  }
  va_end(values);
}

static void require_range(sspu_device *dev, const char *name, long value, long least, long most) {
  if (value < least || value > most)
    fail(dev, "%s must be from %ld to %ld, not %ld", name, least, most, value);
}

const char *sspu_last_error(const sspu_device *dev) {
  return dev ? dev->error : "the device is NULL";
}
