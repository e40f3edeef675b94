#include <stdio.h>

int main(int argc, char **argv) {
    FILE *out = fopen(argv[argc - 1], "w")
    fputs("[program]", out);
    return fclose(out);
}
