#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

/* Keeps a job going for as long as the file `dawdle` is there. */
bool dawdle(int64_t id) {
    if (id % 50 == 0 && access("dawdle", F_OK) == 0) usleep(5000);
    return true;
}
