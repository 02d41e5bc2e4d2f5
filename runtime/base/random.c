#include "runtime/base/random.h"

#include <errno.h>
#include <sys/random.h>
#include <unistd.h>

uint64_t df_random_bits(void) {
    uint64_t bits = (uint64_t)getpid();
    while (getrandom(&bits, sizeof bits, 0) < 0 && errno == EINTR) continue;
    return bits;
}
