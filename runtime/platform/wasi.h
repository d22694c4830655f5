/* WebAssembly without threads has no locks, and needs none. For that target, the build puts this
 * before every source file. */
#ifndef CT_PLATFORM_WASI_H
#define CT_PLATFORM_WASI_H

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

/* There is one process. */
#define getpid() 1

#ifndef __wasm_atomics__
#define sched_yield() ((void)0)
#define pthread_mutex_lock(mutex) ((void)(mutex))
#define pthread_mutex_unlock(mutex) ((void)(mutex))
#define pthread_mutex_destroy(mutex) ((void)(mutex))
#endif

#endif
