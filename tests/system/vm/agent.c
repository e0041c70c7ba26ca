// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The guest's end of machine.py: runs shell scripts and single system calls, asked for on a serial
 * port. With the calls, tests cross the driver's ABI with any bytes they like.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/*
 * A request's data arrives here, where 32-bit calls can point too. Nothing is mapped after it. It
 * lies under the program, since the heap may start anywhere in the gigabyte above that.
 */
#define SCRATCH ((char *)0x100000)
#define SCRATCH_SIZE 0x100000

enum {
	RUN,
	CALL,
	CALL_32
};

struct request {
	uint32_t kind, size_in;
	uint64_t size_out, number, arguments[6];
};

/* Followed by the two outputs: a script's stdout and stderr, or the start of the scratch. */
struct reply {
	int64_t result;
	uint64_t sizes[2];
};

static int port;

static void receive(void *buffer, size_t size)
{
	for (ssize_t count; size; size -= count, buffer = (char *)buffer + count) {
		count = read(port, buffer, size);
		if (count <= 0)
			err(EXIT_FAILURE, "read");
	}
}

static void transmit(const void *buffer, size_t size)
{
	for (ssize_t count; size; size -= count, buffer = (const char *)buffer + count) {
		count = write(port, buffer, size);
		if (count < 0 && errno != EINTR)
			err(EXIT_FAILURE, "write");
		if (count < 0)
			count = 0;
	}
}

/* Waits for the shell only, so a script may leave programs running. */
static void run(const char *script)
{
	int outputs[] = { memfd_create("out", MFD_CLOEXEC), memfd_create("err", MFD_CLOEXEC) };
	struct reply reply;
	pid_t shell = fork();
	int status;

	if (shell == 0) {
		dup2(outputs[0], STDOUT_FILENO);
		dup2(outputs[1], STDERR_FILENO);
		execl("/bin/sh", "sh", "-ec", script, NULL);
		_exit(127);
	}
	if (shell < 0 || waitpid(shell, &status, 0) < 0)
		err(EXIT_FAILURE, "shell");

	reply.result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	for (int i = 0; i < 2; i++)
		reply.sizes[i] = lseek(outputs[i], 0, SEEK_CUR);
	transmit(&reply, sizeof(reply));
	for (int i = 0; i < 2; i++) {
		for (ssize_t at = 0, count; at < (ssize_t)reply.sizes[i]; at += count) {
			size_t left = reply.sizes[i] - at;

			count = pread(outputs[i], SCRATCH,
				      left < SCRATCH_SIZE ? left : SCRATCH_SIZE, at);
			if (count <= 0)
				err(EXIT_FAILURE, "output");
			transmit(SCRATCH, count);
		}
		close(outputs[i]);
	}
}

static int32_t call_32(uint64_t number, const uint64_t *a)
{
	int32_t result = -ENOSYS;

#ifdef __x86_64__
	__asm__ volatile("int $0x80"
			 : "=a"(result)
			 : "a"(number), "b"(a[0]), "c"(a[1]), "d"(a[2])
			 : "memory", "r8", "r9", "r10", "r11");
#endif
	return result;
}

static void call(const struct request *request)
{
	const uint64_t *a = request->arguments;
	struct reply reply = { .sizes = { request->size_out } };

	if (request->kind == CALL_32) {
		reply.result = call_32(request->number, a);
	} else {
		reply.result = syscall((long)request->number, a[0], a[1], a[2], a[3], a[4], a[5]);
		if (reply.result == -1)
			reply.result = -errno;
	}
	transmit(&reply, sizeof(reply));
	transmit(SCRATCH, request->size_out);
}

int main(void)
{
	struct termios settings;
	struct request request;

	port = open("/dev/ttyS1", O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (port < 0 || tcgetattr(port, &settings) < 0)
		err(EXIT_FAILURE, "/dev/ttyS1");
	cfmakeraw(&settings);
	cfsetspeed(&settings, B115200);
	tcsetattr(port, TCSANOW, &settings);
	if (mmap(SCRATCH, SCRATCH_SIZE, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
		err(EXIT_FAILURE, "scratch");

	/* Says that the guest is up. */
	transmit(&(struct reply){ 0 }, sizeof(struct reply));
	for (;;) {
		receive(&request, sizeof(request));
		receive(SCRATCH, request.size_in);
		if (request.kind == RUN)
			run(SCRATCH);
		else
			call(&request);
	}
}
