/* Has a static function with the name of one in calls.c. */
void second_file(void);

static volatile long sink;

static void helper(void)
{
    sink++;
}

void second_file(void)
{
    helper();
    helper();
}
