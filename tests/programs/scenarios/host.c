/* A C host for the static plugin. It works once, and ends in the way that its argument names. */

#include <pthread.h>
#include <stdio.h>
#include <string.h>

void plugin_work(void);

static pthread_t main_thread;

/* Says "ready" once the main thread has ended, and works when stdin is closed. */
static void *outlive_main(void *unused) {
    pthread_join(main_thread, NULL);
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF) {
    }
    plugin_work();
    return unused;
}

int main(int count, char **arguments) {
    plugin_work();
    if (count > 1 && strcmp(arguments[1], "pthread-exit") == 0) {
        pthread_t worker;
        main_thread = pthread_self();
        pthread_create(&worker, NULL, outlive_main, NULL);
        pthread_exit(NULL);
    }
    puts("leaving");
    return 7;
}
