// An exception passes two functions and a destructor, and is caught in a third.
namespace shapes
{

volatile long sink;

struct Guard {
    ~Guard()
    {
        sink = 1;
    }
};

template <typename Value> void thrower(Value value)
{
    throw value;
}

void middle()
{
    thrower(1);
}

void afterwards()
{
    sink = 2;
}

void catcher()
{
    Guard guard;
    try {
        middle();
    } catch (int) {
        afterwards();
    }
    afterwards();
}

} // namespace shapes

int main()
{
    shapes::catcher();
    shapes::afterwards();
}
