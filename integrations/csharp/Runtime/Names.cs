#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Clipwright.Runtime
{
    static class Names
    {
        const int MostShown = 12;

        public static ArgumentException Unknown(string owner, string kind, string name, IEnumerable<string> known)
        {
            string[] all = known.OrderByDescending(other => SharedStart(other, name)).ToArray();
            string more = all.Length > MostShown ? $" and {all.Length - MostShown} more" : "";
            string some = all.Length > 0 ? string.Join(", ", all.Take(MostShown)) + more : "none";
            return new ArgumentException($"{owner} has no {kind} \"{name}\". It has: {some}.");
        }

        static int SharedStart(string a, string b) =>
            a.Zip(b, (first, second) => char.ToLowerInvariant(first) == char.ToLowerInvariant(second))
                .TakeWhile(same => same)
                .Count();
    }
}
