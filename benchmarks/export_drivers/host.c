/* A least importer for Windows: host DLL GUID KINDS OUTPUTS, from inputs.txt to outputs.txt.
   KINDS has an r for each real input, and a c for each choice. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

typedef int (*Access)(void *, const unsigned *, size_t, void *);

int main(int count, char **words) {
    HMODULE library = LoadLibraryA(words[1]);
    if (!library) return 1;
#define FMI(type, name) ((type)(void *)GetProcAddress(library, "fmi2" #name))
    void *callbacks[5] = {0};
    typedef void *(*Make)(const char *, int, const char *, const char *, void *, int, int);
    void *unit = FMI(Make, Instantiate)("plate", 1, words[2], "", callbacks, 0, 0);
    FILE *in = fopen("inputs.txt", "r"), *out = fopen("outputs.txt", "w");
    const unsigned inputs = strlen(words[3]), flag = inputs + atoi(words[4]);
    for (;;) {
        double number;
        int whole;
        unsigned at = 0;
        for (; at < inputs; at++) {
            if (fscanf(in, "%lf", &number) != 1) return fclose(out);
            whole = (int)number;
            if (words[3][at] == 'c' ? FMI(Access, SetInteger)(unit, &at, 1, &whole)
                                    : FMI(Access, SetReal)(unit, &at, 1, &number)) return 2;
        }
        for (; at < flag; at++) {
            if (FMI(Access, GetReal)(unit, &at, 1, &number)) return 3;
            fprintf(out, "%.17g ", number);
        }
        if (FMI(Access, GetBoolean)(unit, &at, 1, &whole)) return 4;
        fprintf(out, "%d\n", whole);
    }
}
