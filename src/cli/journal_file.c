#define _GNU_SOURCE
#include "cli/journal_file.h"

#include "cli/host.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int create(const char *path) {
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static const char *stem_of(const char *path) { return without_ending(path, ".journal"); }

// Some network drives have no locks. Play goes on there, since each save still notices another
// game's writing.
static bool is_in_use(int descriptor) {
    return flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool journal_file_open(JournalFile *file, const char *path, const char *title) {
    struct stat status;
    *file = (JournalFile){.path = path};
    file->descriptor = path ? create(path) : create_unused(title, ".journal", 0666, &file->path);
    file->created = file->descriptor >= 0;
    if (path && !file->created && errno == EEXIST)
        file->descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (file->descriptor < 0) {
        complain(
            "cannot keep a journal in %s: %s\nName a file that can be written, with --journal.",
            file->path, strerror(errno));
    } else if (fstat(file->descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        complain("cannot keep a journal in %s: it is not an ordinary file", file->path);
    } else if (is_in_use(file->descriptor)) {
        complain("%s is in use by another game\nQuit that one first, or name another journal.",
                 file->path);
        file->created = false;
    } else if (!read_all(file->descriptor, &file->saved)) {
        complain("cannot read %s: %s", file->path, strerror(errno));
    } else {
        if (file->created) sync_folder_of(file->path);
        return true;
    }
    journal_file_close(file);
    return false;
}

// An editor or a sync tool can put another file in the journal's place, and what went to the old
// one would be lost. The game then goes on in the new file if that is a true copy, and otherwise in
// one of its own.
static bool follow_replacement(JournalFile *file) {
    struct stat ours;
    struct stat named;
    if (fstat(file->descriptor, &ours) != 0) return true;
    if (stat(file->path, &named) == 0 && named.st_dev == ours.st_dev &&
        named.st_ino == ours.st_ino && (size_t)named.st_size == file->saved.length)
        return true;
    JournalFile next;
    const char *path = file->path;
    close(file->descriptor);
    file->descriptor = -1;
    bool opened = journal_file_open(&next, path, NULL);
    if (opened && !next.created &&
        (next.saved.length != file->saved.length ||
         memcmp(next.saved.bytes, file->saved.bytes, next.saved.length) != 0)) {
        journal_file_close(&next);
        opened = journal_file_open(&next, NULL, formatted("%s-continued", stem_of(path)));
        if (opened)
            complain("something else has changed %s\n"
                     "It is left as it is, and this game is now being kept in %s.",
                     path, next.path);
    }
    if (!opened) return false;
    free(file->saved.bytes);
    *file = next;
    return true;
}

// An older journal gets a new format number when it is carried forward. That one byte is changed
// where it stands, since writing the whole file again would put every entry at risk.
static bool renumber(JournalFile *file, const char *text, size_t length) {
    char *saved = file->saved.bytes;
    // The analyser misses that `*file = next` replaces the freed bytes.
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc)
    size_t digit = strcspn(saved, "0123456789");
    bool differs_there = digit < length && digit < file->saved.length &&
                         memcmp(text, saved, digit) == 0 && text[digit] != saved[digit];
    if (!differs_there) return true;
    if (pwrite(file->descriptor, text + digit, 1, (off_t)digit) != 1) return false;
    saved[digit] = text[digit];
    return true;
}

bool journal_file_save(JournalFile *file, const char *text, size_t length) {
    if (!follow_replacement(file)) return false;
    if (!renumber(file, text, length)) {
        complain("cannot write to %s: %s\nIt is as it was.", file->path, strerror(errno));
        return false;
    }
    Contents *saved = &file->saved;
    size_t common = length < saved->length ? length : saved->length;
    if (memcmp(text, saved->bytes, common) != 0) {
        for (common = 0; text[common] == saved->bytes[common];)
            common++;
        while (common > 0 && text[common - 1] != '\n')
            common--;
    }
    if (common == length && length == saved->length) return true;
    int descriptor = file->descriptor;
    bool written = (common == saved->length || ftruncate(descriptor, (off_t)common) == 0) &&
                   lseek(descriptor, (off_t)common, SEEK_SET) >= 0 &&
                   write_all(descriptor, text + common, length - common) && sync_file(descriptor);
    if (!written) {
        complain("cannot write to %s: %s\n"
                 "The last answer was not saved, and all before it were. Make room, then go on "
                 "with --journal %s.",
                 file->path, strerror(errno), file->path);
        saved->length = ftruncate(descriptor, (off_t)common) == 0 ? common : saved->length;
        return false;
    }
    saved->bytes = checked(realloc(saved->bytes, length + 1));
    memcpy(saved->bytes + common, text + common, length - common);
    saved->bytes[length] = '\0';
    saved->length = length;
    return true;
}

const char *journal_file_copy(const JournalFile *file, const char *occasion) {
    const char *path = write_new_file(formatted("%s-before-%s", stem_of(file->path), occasion),
                                      ".journal", 0666, file->saved);
    if (!path)
        complain("cannot keep a copy of %s: %s\nThe journal is as it was.", file->path,
                 strerror(errno));
    return path;
}

void journal_file_close(JournalFile *file) {
    if (file->created && file->saved.length == 0) unlink(file->path);
    if (file->descriptor >= 0) close(file->descriptor);
    free(file->saved.bytes);
}
