#include <stdio.h>

int main(int argc, char **argv) {
    FILE *out = argc == 3 ? fopen(argv[2], "w") : NULL;
    return out ? fclose(out) : 2;
}
