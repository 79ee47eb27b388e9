using System;
using System.Threading.Tasks;

namespace Shop;

public class Basket
{
    int rate(string text)
    {
        return int.Parse(text);
    }

    async Task<int> total(string text)
    {
        await Task.Yield();
        try { return 10 * rate(text); }
        catch (FormatException error) { throw new InvalidOperationException("no total", error); }
    }

    static async Task Main() => await new Basket().total("x");
}
