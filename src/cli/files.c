#define _GNU_SOURCE
#include "cli/files.h"

#include "cli/host.h"
#include "cli/reach.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_BYTES = 65 << 20 };

bool read_all(int descriptor, Contents *contents) {
    *contents = (Contents){0};
    for (size_t room = 0; contents->length < MOST_BYTES;) {
        if (contents->length == room)
            contents->bytes = checked(realloc(contents->bytes, (room = 2 * room + (16 << 10)) + 1));
        ssize_t got = read(descriptor, contents->bytes + contents->length, room - contents->length);
        if (got < 0) {
            free(contents->bytes);
            contents->bytes = NULL;
            return false;
        }
        if (got == 0) break;
        contents->length += (size_t)got;
    }
    contents->bytes[contents->length] = '\0';
    return true;
}

bool write_all(int descriptor, const char *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t put = write(descriptor, bytes + done, length - done);
        if (put < 0 && errno != EINTR) return false;
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

void sync_folder_of(const char *path) {
    int folder = open(folder_of(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    fsync(folder);
    close(folder);
}

// Some network and Windows drives cannot do it, and say so. What was written is then as safe as
// they can make it.
bool sync_file(int descriptor) {
    return fdatasync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP;
}

int create_unused(const char *stem, const char *ending, mode_t mode, const char **path) {
    for (int number = 1;; number++) {
        *path = number == 1 ? formatted("%s%s", stem, ending)
                            : formatted("%s-%d%s", stem, number, ending);
        int descriptor = open(*path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0 || errno != EEXIST) return descriptor;
    }
}

const char *without_ending(const char *path, const char *ending) {
    size_t length = strlen(path) - (has_ending(path, ending) ? strlen(ending) : 0);
    return formatted("%.*s", (int)length, path);
}

const char *write_new_file(const char *stem, const char *ending, mode_t mode, Contents contents) {
    const char *path;
    int descriptor = create_unused(stem, ending, mode, &path);
    if (descriptor < 0) return NULL;
    bool written = write_all(descriptor, contents.bytes, contents.length) && sync_file(descriptor);
    int error = errno;
    close(descriptor);
    if (written) {
        sync_folder_of(path);
        return path;
    }
    unlink(path);
    errno = error;
    return NULL;
}

// ---- Replacing a file ----

// False, with errno set, if it is not a file that could be replaced.
static bool read_old_file(const char *path, const struct stat *status, Contents *contents) {
    if (!S_ISREG(status->st_mode)) {
        errno = S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
        return false;
    }
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool is_read = read_all(descriptor, contents);
    close(descriptor);
    if (!is_read) return false;
    keep(contents->bytes);
    errno = EFBIG;
    return contents->length == (size_t)status->st_size;
}

static bool refuse_to_replace(const char *path, bool exists, const char *draft,
                              const char *backup) {
    int error = errno;
    if (draft) unlink(draft);
    if (backup) unlink(backup);
    const char *advice = "Check that its folder exists, and that you may write there.";
    if (error == ENOSPC || error == EDQUOT || error == EFBIG) advice = "Make room, and try again.";
    complain("cannot save %s: %s\n%s%s", path, strerror(error),
             exists ? "The file is as it was. " : "", advice);
    return false;
}

bool replace_file(const char *path, const char *ending, Contents contents) {
    const char *target = resolved(path);
    struct stat status;
    Contents old = {0};
    bool exists = target && stat(target, &status) == 0;
    if (!exists) target = path;
    if (exists && !read_old_file(target, &status, &old))
        return refuse_to_replace(path, exists, NULL, NULL);
    if (exists && old.length == contents.length &&
        memcmp(old.bytes, contents.bytes, old.length) == 0)
        return true;

    mode_t mode = exists ? status.st_mode & 0777 : 0666;
    const char *draft = write_new_file(target, ".part", mode, contents);
    if (!draft) return refuse_to_replace(path, exists, NULL, NULL);
    // This only puts back what the umask took off, so a drive that has no such permissions may
    // refuse it.
    if (exists) (void)chmod(draft, mode);

    const char *backup = NULL;
    if (old.length > 0) {
        backup =
            write_new_file(formatted("%s-before", without_ending(path, ending)), ending, mode, old);
        if (!backup) return refuse_to_replace(path, exists, draft, NULL);
    }
    if (rename(draft, target) != 0) return refuse_to_replace(path, exists, draft, backup);
    sync_folder_of(target);
    if (backup) remark(formatted("Saved %s. What it held before is now in %s.", path, backup));
    return true;
}
