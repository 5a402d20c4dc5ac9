/* A git.exe for Wine that runs the host's git. Wine cannot share a pipe with a Unix process, so files stand in. */
#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

typedef LONG(WINAPI *Spawn)(char *const argv[], int wait);

static const char SCRIPT[] = "cd \"$1\" && files=$2 && shift 2 && exec env \"$@\" <\"$files.in\" >\"$files.out\" 2>\"$files.err\"";
static char files[MAX_PATH];

/* Rewrites a path on Wine's Z: drive, alone or after `=`, as the host knows it. */
static char *for_host(const wchar_t *wide) {
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = malloc(size);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    char *path = strstr(text, "Z:\\");
    if (path) {
        memmove(path, path + 2, strlen(path + 2) + 1);
        while ((path = strchr(path, '\\'))) *path = '/';
    }
    return text;
}

static const char *file(const char *ending) {
    static char name[MAX_PATH + 8];
    snprintf(name, sizeof name, "Z:%s.%s", files, ending);
    return name;
}

static void pass_on(const char *ending, FILE *to) {
    char buffer[4096];
    FILE *from = fopen(file(ending), "rb");
    for (size_t length; from && (length = fread(buffer, 1, sizeof buffer, from));) fwrite(buffer, 1, length, to);
    fflush(to);
    if (from) fclose(from);
    remove(file(ending));
}

static int run(char *const words[], const char *input) {
    FILE *in = fopen(file("in"), "wb");
    fputs(input, in);
    fclose(in);
    Spawn spawn = (Spawn)(void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    int status = spawn(words, TRUE);
    remove(file("in"));
    pass_on("out", stdout);
    pass_on("err", stderr);
    return status;
}

int wmain(int count, wchar_t **arguments, wchar_t **environment) {
    int variables = 0, next = 0, is_batch = 0;
    while (environment[variables]) variables++;
    char **words = calloc(count + variables + 9, sizeof *words);
    snprintf(files, sizeof files, "%s/git-%lu", SCRATCH, GetCurrentProcessId());
    char *start[] = {"/bin/sh", "-c", (char *)SCRIPT, "sh", for_host(_wgetcwd(NULL, 0)), files, "HOME=" SCRATCH};
    for (; next < (int)ARRAYSIZE(start); next++) words[next] = start[next];
    for (int at = 0; at < variables; at++) {
        if (!wcsncmp(environment[at], L"GIT_", 4) || !wcsncmp(environment[at], L"LC_", 3)) words[next++] = for_host(environment[at]);
    }
    words[next++] = HOST_GIT;
    for (int at = 1; at < count; at++) {
        is_batch |= !wcsncmp(arguments[at], L"--batch", 7);
        words[next++] = for_host(arguments[at]);
    }
    _setmode(_fileno(stdout), _O_BINARY);
    if (!is_batch) return run(words, "");
    /* `cat-file --batch` answers each line by itself, so one run for each gives the same output. */
    for (char line[4096]; fgets(line, sizeof line, stdin);) run(words, line);
    return 0;
}
