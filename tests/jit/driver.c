/* Usage: driver COMPILER PTX-FILE CUBIN-FILE [LIBRARY...]
 * Calls the GPU driver's compiler as the driver itself does for an sm_90, with these libraries
 * loaded. The driver cannot start without a GPU, but its compiler can. */
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>

enum { RUN_PTXAS = 1, LONGEST_PTX = 1 << 20 };

int main(int argc, char **argv)
{
    static char ptx[LONGEST_PTX];
    FILE *input = fopen(argv[2], "r"), *output = fopen(argv[3], "w");
    int (*enter)(int, ...) =
        (int (*)(int, ...))dlsym(dlopen(argv[1], RTLD_NOW), "__cuda_CallJitEntryPoint");
    for (int i = 4; i < argc; i++)
        if (!dlopen(argv[i], RTLD_NOW))
            return 2;
    if (!enter || !input || !output || !fread(ptx, 1, sizeof ptx - 1, input))
        return 2;
    const char *words[] = {"ptxas", "-arch", "sm_90a", "--input-as-string", ptx};
    Elf64_Ehdr *cubin = NULL;
    printf("result %d\n", enter(RUN_PTXAS, 5, words, &cubin, NULL, NULL, NULL, NULL, NULL, NULL));
    size_t size = cubin ? cubin->e_phoff + (size_t)cubin->e_phnum * cubin->e_phentsize : 0;
    return (size && fwrite(cubin, 1, size, output) != size) || fclose(output) != 0;
}
