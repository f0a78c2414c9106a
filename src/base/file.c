#include "base/file.h"

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int ppaml_path_join(char path[PATH_MAX], const char *folder, const char *name)
{
    size_t folder_length = strlen(folder), name_length = strlen(name);
    if (folder_length + name_length + 2 > PATH_MAX) {
        path[0] = '\0';
        return -ENAMETOOLONG;
    }
    memmove(path, folder, folder_length);
    path[folder_length] = '/';
    memcpy(path + folder_length + 1, name, name_length + 1);
    return 0;
}

int ppaml_file_read(const char *path, size_t limit, char **bytes, size_t *size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    PPAML_ARRAY(char) text = {0};
    int status = 0;
    for (ssize_t got = 1; got > 0 && !status;) {
        if (!PPAML_RESERVE(&text, text.count + 4096)) {
            status = -ENOMEM;
            break;
        }
        got = TEMP_FAILURE_RETRY(read(fd, text.items + text.count, text.capacity - text.count - 1));
        if (got < 0)
            status = -errno;
        else if ((text.count += (size_t)got) > limit)
            status = -EFBIG;
    }
    close(fd);
    if (status) {
        free(text.items);
        return status;
    }
    *bytes = text.items;
    if (size)
        *size = text.count;
    return 0;
}

ssize_t ppaml_file_start(const char *path, char *text, size_t size)
{
    text[0] = '\0';
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    ssize_t got = TEMP_FAILURE_RETRY(read(fd, text, size - 1));
    if (got < 0)
        got = -errno;
    else
        text[got] = '\0';
    close(fd);
    return got;
}

int ppaml_file_first_line(const char *path, char *line, size_t size)
{
    ssize_t got = ppaml_file_start(path, line, size);
    line[strcspn(line, "\n")] = '\0';
    return got < 0 ? (int)got : 0;
}

int ppaml_folder_make(const char *path)
{
    if (strlen(path) >= PATH_MAX)
        return -ENAMETOOLONG;
    char prefix[strlen(path) + 1];
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        *(char *)mempcpy(prefix, path, (size_t)(end - path)) = '\0';
        if (access(prefix, F_OK) != 0 && mkdir(prefix, 0777) != 0 && errno != EEXIST)
            return -errno;
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

int ppaml_folder_remove(const char *path)
{
    return nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ? 0 : -errno;
}

int ppaml_file_sync(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    /* Some file systems cannot sync a folder, or anything at all. */
    bool synced = TEMP_FAILURE_RETRY(fsync(fd)) == 0 || errno == EINVAL || errno == ENOSYS ||
                  errno == ENOTSUP;
    int status = synced ? 0 : -errno;
    close(fd);
    return status;
}

static int sync_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return -ppaml_file_sync(path);
}

int ppaml_folder_sync(const char *path)
{
    int cause = nftw(path, sync_entry, 1, FTW_DEPTH | FTW_PHYS);
    return cause < 0 ? -errno : -cause;
}

/* Opening a folder makes NFS ask whether it has changed, but not if it is opened as ".". */
void ppaml_folder_refresh(const char *folder)
{
    char *here = *folder == '/' ? NULL : getcwd(NULL, 0);
    PPAML_PATH(path, here ?: "", folder + (*folder == '/'));
    free(here);
    for (char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        char next = *end;
        *end = '\0';
        int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd >= 0)
            close(fd);
        *end = next;
    }
}
