/* Built twice, with names of one length, so that the second takes the addresses of the first. */
#ifndef INNER
#define INNER inner
#endif

void entry(void);

static volatile long sink;

static void INNER(void)
{
    sink++;
}

void entry(void)
{
    INNER();
}
