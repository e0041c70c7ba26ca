// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* For LD_PRELOAD: counts glibc's allocations in the first 8 bytes of the file $ALLOCATION_COUNT. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names for its allocator. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static uint64_t before_start, *counter = &before_start;

__attribute__((constructor)) static void map_counter(void)
{
	int fd = open(getenv("ALLOCATION_COUNT") ?: "", O_RDWR | O_CLOEXEC);

	counter = mmap(NULL, sizeof(*counter), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (counter == MAP_FAILED)
		abort();
	close(fd);
}

void *malloc(size_t size)
{
	++*counter;
	return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	++*counter;
	return __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
	++*counter;
	return __libc_realloc(old, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	++*counter;
	return __libc_memalign(alignment, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
	*memory = aligned_alloc(alignment, size);
	return *memory ? 0 : ENOMEM;
}
