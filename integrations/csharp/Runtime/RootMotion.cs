#nullable enable
using System;
using System.Linq;

namespace Clipwright.Runtime
{
    /// <summary>The travel that was taken out of a clip, with one key for each frame.</summary>
    sealed class RootMotion
    {
        readonly Place[] keys;

        public RootMotion(Json json)
        {
            keys = json.Items
                .Select(key => key.Items.Select(part => part.Number ?? 0).ToArray())
                .Select(key => new Place { X = key[0], Y = key[1], Z = key[2], Yaw = key[3] })
                .ToArray();
        }

        /// <summary>
        /// Adds the travel between two clip times. A loop may go round any number of times between them.
        /// </summary>
        public void AddTravel(ref Place total, Timing timing, double from, double to)
        {
            int frames = timing.Clip.Frames, loopStart = timing.LoopStart;
            if (loopStart < 0)
            {
                AddSpan(ref total, Math.Min(from, frames - 1), Math.Min(to, frames - 1));
                return;
            }
            int period = frames - loopStart;
            double skipped = from >= frames ? Math.Floor((from - loopStart) / period) * period : 0;
            for (from -= skipped, to -= skipped; to > frames; from = loopStart, to -= period)
                AddSpan(ref total, from, frames);
            AddSpan(ref total, from, to);
        }

        /// <summary>
        /// The step is turned into the character's space at its start, and then by the yaw that is added so far.
        /// </summary>
        void AddSpan(ref Place total, double from, double to)
        {
            Place start = KeyAt(from), end = KeyAt(to);
            double turn = total.Yaw - start.Yaw, x = end.X - start.X, z = end.Z - start.Z;
            double sin = Math.Sin(turn), cos = Math.Cos(turn);
            total.X += x * cos + z * sin;
            total.Y += end.Y - start.Y;
            total.Z += z * cos - x * sin;
            total.Yaw += end.Yaw - start.Yaw;
        }

        Place KeyAt(double time)
        {
            time = Math.Min(time, keys.Length - 1);
            int key = (int)time;
            double share = time - key;
            Place before = keys[key], after = share > 0 ? keys[key + 1] : before;
            return new Place
            {
                X = before.X + (after.X - before.X) * share,
                Y = before.Y + (after.Y - before.Y) * share,
                Z = before.Z + (after.Z - before.Z) * share,
                Yaw = before.Yaw + (after.Yaw - before.Yaw) * share,
            };
        }
    }
}
