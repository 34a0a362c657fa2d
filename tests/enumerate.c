// The slowest possible odds, to check the quick ones by: runs a script once for every way that its
// dice can fall, face by face, with the optimiser off and nothing merged. It reads the script from
// standard input and prints each report of each run with that run's probability. It exits with 3 if
// there are too many runs.
#include "fray/fray.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DICE = 200, MOST_RUNS = 6000, TOO_MANY = 3 };

// An odometer with one wheel for each die of the current run.
static struct {
    long face[MOST_DICE], sides[MOST_DICE];
    int used, count;
    double probability;
} walk;

static long next_face(long sides) {
    if (walk.used == MOST_DICE) exit(TOO_MANY);
    if (walk.used == walk.count) walk.face[walk.count++] = 1;
    walk.sides[walk.used] = sides;
    walk.probability /= (double)sides;
    return walk.face[walk.used++];
}

static int ascending(const void *a, const void *b) {
    return (int)(*(const long *)a - *(const long *)b);
}

static bool roll(void *context, const FrayRoll *request, int64_t *result) {
    (void)context;
    char *rest;
    long count = strtol(request->dice, &rest, 10);
    long faces[MOST_DICE];
    bool fudge = rest[1] == 'F';
    long sides = fudge ? 3 : strtol(rest + 1, &rest, 10);
    long amount = *rest && !fudge ? strtol(rest + 2, NULL, 10) : 0;
    if (count == 0 || request->lists_faces) count = 1;
    for (int i = 0; i < count; i++)
        faces[i] = next_face(sides) - (fudge ? 2 : 0);
    qsort(faces, (size_t)count, sizeof *faces, ascending);
    *result = 0;
    for (int i = 0; i < count; i++) {
        bool left_out = (strncmp(rest, "kh", 2) == 0 && i < count - amount) ||
                        (strncmp(rest, "kl", 2) == 0 && i >= amount) ||
                        (strncmp(rest, "dl", 2) == 0 && i < amount);
        *result += left_out ? 0 : *rest == '>' ? faces[i] >= amount : faces[i];
    }
    return true;
}

static void note_report(void *context, const FrayEvent *event) {
    (void)context;
    (void)printf("\t%s\t%s", event->text,
                 event->value.kind == FRAY_ENUM ? event->value.text : event->value.shown);
}

int main(void) {
    static char text[1 << 16];
    FraySource source = {"script", text, fread(text, 1, sizeof text, stdin), .unoptimized = true};
    FrayScript *script;
    if (fray_compile(&(FrayHost){0}, &source, &script) != FRAY_OK) return 1;
    int status = 0;
    for (int runs = 1; status == 0; runs++) {
        walk.used = 0;
        walk.probability = 1;
        if (fray_run(script, &(FrayRun){.quiet = true, .event = note_report, .roll = roll}) !=
            FRAY_OK)
            status = 1;
        (void)printf("\t%.17g\n", walk.probability);
        while (walk.count > 0 && walk.face[walk.count - 1] == walk.sides[walk.count - 1])
            walk.count--;
        if (walk.count == 0) break;
        walk.face[walk.count - 1]++;
        if (runs == MOST_RUNS) status = TOO_MANY;
    }
    fray_script_free(script);
    return status;
}
