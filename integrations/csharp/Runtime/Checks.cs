#nullable enable
using System;

namespace Clipwright.Runtime
{
    static class Checks
    {
        public static int Frames(int frames, int least = 0) =>
            frames >= least ? frames
            : throw new ArgumentOutOfRangeException(null, $"Frames count from {least}, and this is {frames}.");
    }
}
