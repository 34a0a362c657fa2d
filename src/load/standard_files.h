// The files of stdlib/, which the build turns into C.
#pragma once

typedef struct {
    const char *name; // As after `use`: "war_machine", "house.morale_check".
    const char *path;
    const char *text;
    int length;
} StandardFile;

// Ends with one that has no name.
extern const StandardFile standard_files[];
