// Defines: open close read write lseek fstat stat isatty unlink rename times gettimeofday getentropy getpid kill
// The system calls of a computer that has a console, but no files and no clock. A program may replace any of them.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

int __dagsmith_read_console(void);

static int fail(int reason) {
  errno = reason;
  return -1;
}

static int is_console(int file) { return file >= STDIN_FILENO && file <= STDERR_FILENO; }

int open(const char *path, int flags, ...) { return fail(flags & O_CREAT ? EROFS : ENOENT); }
int close(int file) { return is_console(file) ? 0 : fail(EBADF); }
off_t lseek(int file, off_t offset, int whence) { return fail(is_console(file) ? ESPIPE : EBADF); }
int stat(const char *path, struct stat *status) { return fail(ENOENT); }
int isatty(int file) { return is_console(file) || !fail(EBADF); }
int unlink(const char *path) { return fail(ENOENT); }
int rename(const char *from, const char *to) { return fail(ENOENT); }
clock_t times(struct tms *used) { return fail(ENOSYS); }
int gettimeofday(struct timeval *now, void *zone) { return fail(ENOSYS); }
int getentropy(void *bytes, size_t count) { return fail(ENOSYS); }
pid_t getpid(void) { return 1; }
int kill(pid_t process, int number) { return process == getpid() ? raise(number) : fail(ESRCH); }

int fstat(int file, struct stat *status) {
  if (!is_console(file)) return fail(EBADF);
  *status = (struct stat){.st_mode = S_IFCHR};
  return 0;
}

// Like a terminal, it gives at most a line.
ssize_t read(int file, void *bytes, size_t most) {
  if (file != STDIN_FILENO) return fail(EBADF);
  size_t count = 0;
  for (int last = 0; count < most && last != '\n' && (last = __dagsmith_read_console()) != EOF;)
    ((char *)bytes)[count++] = last;
  return count;
}

ssize_t write(int file, const void *bytes, size_t count) {
  if (file != STDOUT_FILENO && file != STDERR_FILENO) return fail(EBADF);
  for (size_t index = 0; index < count; index++) putchar(((const unsigned char *)bytes)[index]);
  return count;
}
