/*
 * vprof.h: value probes for C and C++.
 *
 * Put a probe in hot code, compile with -DDOPROF, link libvprof_c, and read the report at exit:
 *
 *     _vprof(length);
 *
 * _vprof(v)                          Records v, cast to int64_t.
 * _vprof(v, hook)                    Also calls void hook(void *vprofID) after each hit.
 * _nvprof(name, v)                   Records v in the event of that name, which sites can share.
 * _hprof(v, n, bounds...)            Counts the values that fall between n rising bounds.
 * _nhprof(name, v, n, bounds...)     The same, in a named event.
 * _ntprof_begin(name)                Starts a timer on this thread.
 * _ntprof_end(name)                  Records the time since the latest start of that name.
 *
 * For generated code, these make a probe in a void *id that is still null:
 *
 * _jvprof_init(&id)                  _jvprof_init(&id, hook)
 * _jnvprof_init(&id, name)           _jnvprof_init(&id, name, hook)
 * _jhprof_init(&id, n, bounds...)    _jnhprof_init(&id, name, n, bounds...)
 *
 * and _jvprof(id, v) or _jhprof(id, v) records in it.
 *
 * The macros are statements. A name, a bound or a hook may be any expression, and is read at the
 * site's first hit. Without DOPROF the macros do nothing, their arguments are not even compiled,
 * and there is nothing to link.
 *
 * The names that start with vprof_ or VPROF_ serve the macros, and may change in any release. So
 * use the header and the library of one release together.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */

#ifndef VPROF_H_INCLUDED
#define VPROF_H_INCLUDED

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Inside a hook. These need no DOPROF, so that a hook compiles without it too. ---- */

/* The value of this hit. */
#define _VAL (VPROF_HIT->value)

/* The probe's figures over all threads, with this hit. They are added up at each use. */
#define _COUNT (VPROF_HIT->figure(VPROF_HIT, vprof_count))
#define _SUM (VPROF_HIT->figure(VPROF_HIT, vprof_sum))
#define _MIN (VPROF_HIT->figure(VPROF_HIT, vprof_min))
#define _MAX (VPROF_HIT->figure(VPROF_HIT, vprof_max))

/* Registers, which keep what a hook assigns. They start at 0, and are reported unless they are 0. */
#define _IVAR0 (VPROF_HIT->registers[0].ivar)
#define _IVAR1 (VPROF_HIT->registers[1].ivar)
#define _IVAR2 (VPROF_HIT->registers[2].ivar)
#define _IVAR3 (VPROF_HIT->registers[3].ivar)
#define _I64VAR0 (VPROF_HIT->registers[0].i64var)
#define _I64VAR1 (VPROF_HIT->registers[1].i64var)
#define _I64VAR2 (VPROF_HIT->registers[2].i64var)
#define _I64VAR3 (VPROF_HIT->registers[3].i64var)
#define _DVAR0 (VPROF_HIT->registers[0].dvar)
#define _DVAR1 (VPROF_HIT->registers[1].dvar)
#define _DVAR2 (VPROF_HIT->registers[2].dvar)
#define _DVAR3 (VPROF_HIT->registers[3].dvar)

/* A pointer that the probe keeps for its hook. It starts as null, and is not reported. */
#define _GENPTR (*VPROF_HIT->genptr)

#define VPROF_HIT ((struct vprof_hit *)vprofID)

enum { vprof_count, vprof_sum, vprof_min, vprof_max };

struct vprof_register {
    int32_t ivar;
    int64_t i64var;
    double dvar;
};

/* What vprofID points to until the hook returns. The library's Hit starts with these fields. */
struct vprof_hit {
    int64_t value;
    struct vprof_register *registers;
    void **genptr;
    int64_t (*figure)(const struct vprof_hit *hit, int which);
};

#ifndef DOPROF

/* ---- The probes, switched off ---- */

#define _vprof(...) ((void)0)
#define _nvprof(...) ((void)0)
#define _hprof(...) ((void)0)
#define _nhprof(...) ((void)0)
#define _ntprof_begin(...) ((void)0)
#define _ntprof_end(...) ((void)0)
#define _jvprof_init(...) ((void)0)
#define _jnvprof_init(...) ((void)0)
#define _jhprof_init(...) ((void)0)
#define _jnhprof_init(...) ((void)0)
#define _jvprof(...) ((void)0)
#define _jhprof(...) ((void)0)

#else

/* ---- The probes ---- */

/* A value probe without a hook has an entry of its own, which need not look at what it was given. */
#define _vprof(...)                                                                              \
    VPROF_SITE(VPROF_MAKE_VALUE(#__VA_ARGS__, 0, NULL, VPROF_SECOND(__VA_ARGS__, NULL, ~)),      \
               VPROF_RECORD(VPROF_THIRD(__VA_ARGS__, vprof_record, vprof_record_value, ~),       \
                            vprof_probe, VPROF_FIRST(__VA_ARGS__, ~)))

#define _nvprof(name, v)                                                                         \
    VPROF_SITE(VPROF_MAKE_VALUE(#v, 1, name, NULL), VPROF_RECORD(vprof_record_value, vprof_probe, v))

#define _hprof(v, ...)                                                                           \
    VPROF_SITE(VPROF_MAKE_HISTOGRAM(#v, 0, NULL, __VA_ARGS__),                                   \
               vprof_record_histogram(vprof_probe, (int64_t)(v)))

#define _nhprof(name, v, ...)                                                                    \
    VPROF_SITE(VPROF_MAKE_HISTOGRAM(#v, 1, name, __VA_ARGS__),                                   \
               vprof_record_histogram(vprof_probe, (int64_t)(v)))

#define _ntprof_begin(name) VPROF_SITE(VPROF_MAKE_TIMER(0, name), vprof_begin(vprof_probe))
#define _ntprof_end(name) VPROF_SITE(VPROF_MAKE_TIMER(1, name), vprof_end(vprof_probe))

#define _jvprof_init(...)                                                                        \
    VPROF_INIT(VPROF_FIRST(__VA_ARGS__, ~),                                                      \
               VPROF_MAKE_VALUE(#__VA_ARGS__, 0, NULL, VPROF_SECOND(__VA_ARGS__, NULL, ~)))

#define _jnvprof_init(id, ...)                                                                   \
    VPROF_INIT(id, VPROF_MAKE_VALUE(#id, 1, VPROF_FIRST(__VA_ARGS__, ~),                         \
                                    VPROF_SECOND(__VA_ARGS__, NULL, ~)))

#define _jhprof_init(id, ...) VPROF_INIT(id, VPROF_MAKE_HISTOGRAM(#id, 0, NULL, __VA_ARGS__))
#define _jnhprof_init(id, name, ...) VPROF_INIT(id, VPROF_MAKE_HISTOGRAM(#id, 1, name, __VA_ARGS__))

#define _jvprof(id, v) VPROF_RECORD(vprof_record, id, v)
#define _jhprof(id, v) vprof_record_histogram((id), (int64_t)(v))

/* ---- What the probes are made of ---- */

/* A site keeps its probe in a static. It runs `make` at its first hit, and `record` at each. */
#define VPROF_SITE(make, record)                                                                 \
    do {                                                                                         \
        static void *vprof_static;                                                               \
        void **const vprof_id = &vprof_static;                                                   \
        void *vprof_probe = VPROF_LOAD(vprof_id);                                                \
        if (VPROF_RARELY(!vprof_probe)) {                                                        \
            make;                                                                                \
            vprof_probe = VPROF_LOAD(vprof_id);                                                  \
        }                                                                                        \
        record;                                                                                  \
    } while (0)

/* The library keeps its way to the thread's figures in a thread-local of the site's. */
#define VPROF_RECORD(entry, id, ...)                                                             \
    do {                                                                                         \
        static VPROF_THREAD_LOCAL void *vprof_thread;                                            \
        void *const vprof_target = (id);                                                         \
        const int64_t vprof_value = (int64_t)(__VA_ARGS__);                                      \
        entry(vprof_target, vprof_value, &vprof_thread);                                         \
    } while (0)

#define VPROF_INIT(id, make)                                                                     \
    do {                                                                                         \
        void **const vprof_id = (id);                                                            \
        if (!VPROF_LOAD(vprof_id)) {                                                             \
            make;                                                                                \
        }                                                                                        \
    } while (0)

/* `text` is the site's arguments as they were written, of which the first names an unnamed probe. */
#define VPROF_MAKE_VALUE(text, is_named, name, hook)                                             \
    vprof_make_value(vprof_id, __FILE__, __LINE__, text, is_named, (const char *)(name),         \
                     (vprof_hook)(hook))

/* The count goes in front of the bounds, so that the list is never empty. */
#define VPROF_MAKE_HISTOGRAM(text, is_named, name, ...)                                          \
    const vprof_number vprof_list[] = {__VA_ARGS__};                                             \
    vprof_make_histogram(vprof_id, __FILE__, __LINE__, text, is_named, (const char *)(name),     \
                         vprof_list, sizeof vprof_list / sizeof vprof_list[0])

#define VPROF_MAKE_TIMER(is_end, name)                                                           \
    vprof_make_timer(vprof_id, __FILE__, __LINE__, is_end, (const char *)(name))

/* These pick one argument. Callers pad the list with ~, since C99 allows no empty "...". The extra
 * step is for Microsoft's old preprocessor, which passes __VA_ARGS__ on as one argument. */
#define VPROF_FIRST(...) VPROF_APPLY(VPROF_FIRST_OF, (__VA_ARGS__))
#define VPROF_SECOND(...) VPROF_APPLY(VPROF_SECOND_OF, (__VA_ARGS__))
#define VPROF_THIRD(...) VPROF_APPLY(VPROF_THIRD_OF, (__VA_ARGS__))
#define VPROF_APPLY(macro, arguments) macro arguments
#define VPROF_FIRST_OF(a, ...) a
#define VPROF_SECOND_OF(a, b, ...) b
#define VPROF_THIRD_OF(a, b, c, ...) c

#ifdef __GNUC__
#define VPROF_LOAD(id) __atomic_load_n(id, __ATOMIC_ACQUIRE)
#define VPROF_RARELY(condition) __builtin_expect(condition, 0)
#define VPROF_THREAD_LOCAL __thread
#else
#define VPROF_LOAD(id) (*(void *volatile *)(id))
#define VPROF_RARELY(condition) (condition)
#define VPROF_THREAD_LOCAL __declspec(thread)
#endif

/* An int64_t that any number converts to. In C++, braces would refuse a size_t or a double. */
#ifdef __cplusplus
extern "C++" {
struct vprof_number {
    template <typename T> vprof_number(T number) : value(static_cast<int64_t>(number)) {}
    int64_t value;
};
}
#else
typedef int64_t vprof_number;
#endif

typedef void (*vprof_hook)(void *vprofID);

/* Each of these puts a probe in *id, unless another thread has just done so. */
void vprof_make_value(void **id, const char *file, int line, const char *text, int is_named,
                      const char *name, vprof_hook hook);
void vprof_make_histogram(void **id, const char *file, int line, const char *text, int is_named,
                          const char *name, const vprof_number *list, size_t length);
void vprof_make_timer(void **id, const char *file, int line, int is_end, const char *name);

void vprof_record(void *id, int64_t value, void **thread);
void vprof_record_value(void *id, int64_t value, void **thread);
void vprof_record_histogram(void *id, int64_t value);
void vprof_begin(void *id);
void vprof_end(void *id);

#endif /* DOPROF */

#ifdef __cplusplus
}
#endif

#endif /* VPROF_H_INCLUDED */
