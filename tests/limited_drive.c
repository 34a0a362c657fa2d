// Preloaded into the command, this makes every file behave as it may on a network drive, or on a
// Windows drive under WSL: there are no locks, no permissions to set, and no way to wait for the
// disk.
#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int fail_with(int error) {
    errno = error;
    return -1;
}

// The C library's own names for the parameters are reserved ones.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int flock(int descriptor __attribute__((unused)), int operation __attribute__((unused))) {
    return fail_with(ENOLCK);
}
int chmod(const char *path __attribute__((unused)), mode_t mode __attribute__((unused))) {
    return fail_with(EPERM);
}
int fchmod(int descriptor __attribute__((unused)), mode_t mode __attribute__((unused))) {
    return fail_with(EPERM);
}
int fdatasync(int descriptor __attribute__((unused))) { return fail_with(EINVAL); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
