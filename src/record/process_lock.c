#include "record/process_lock.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void ppaml_process_lock(struct ppaml_shield *shield)
{
    ppaml_shield_raise(shield, PPAML_SHIELD_ALL);
    pthread_mutex_lock(&mutex);
}

void ppaml_process_unlock(const struct ppaml_shield *shield)
{
    pthread_mutex_unlock(&mutex);
    ppaml_shield_lower(shield);
}

bool ppaml_process_try_lock(struct ppaml_shield *shield)
{
    ppaml_shield_raise(shield, PPAML_SHIELD_ALL);
    if (pthread_mutex_trylock(&mutex) == 0)
        return true;
    ppaml_shield_lower(shield);
    return false;
}
