#nullable enable
using System.Collections.Generic;

namespace Clipwright.Runtime
{
    /// <summary>One box over one run of frames. docs/format.md describes how its track is stored.</summary>
    sealed class BoxRun
    {
        /// <summary>
        /// The x, y and z of its start, those of its end less its start, and the growth of its radius.
        /// </summary>
        const int Channels = 7;
        const string Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        const int Base = 32;

        public readonly string Name;

        readonly string? group;
        readonly Json data;
        readonly int first, last;
        readonly double radius, stepsPerMetre;
        readonly int[] steps;

        public BoxRun(Json json, int stateFrames, double stepsPerMetre)
        {
            Name = json["name"].Text ?? "";
            group = json["group"].Text;
            data = json["data"];
            first = json["first"].Whole ?? 1;
            last = json["last"].Whole ?? stateFrames;
            radius = json["radius"].Number ?? 0;
            this.stepsPerMetre = stepsPerMetre;
            steps = Decode(json["track"].Text ?? "", last - first + 1);
        }

        public bool Covers(int frame) => frame >= first && frame <= last;

        public Box At(int frame)
        {
            int at = (frame - first) * Channels;
            double Metres(int start, int more = 0) => (steps[at + start] + more) / stepsPerMetre;
            var from = new Point(Metres(0), Metres(1), Metres(2));
            var to = new Point(Metres(0, steps[at + 3]), Metres(1, steps[at + 4]), Metres(2, steps[at + 5]));
            return new Box
            {
                Name = Name, Group = group, Data = data, Radius = radius + Metres(6),
                From = from, To = to, LastFrom = from, LastTo = to,
            };
        }

        /// <summary>Each number is stored as its difference from a straight line through the two before it.</summary>
        static int[] Decode(string track, int frames)
        {
            var steps = new int[frames * Channels];
            string[] channels = track.Split(',');
            for (int channel = 0; channel < channels.Length; channel++)
            {
                List<int> misses = NumbersIn(channels[channel]);
                for (int frame = 0, at = channel; frame < frames; frame++, at += Channels)
                {
                    int predicted = frame == 0 ? 0
                        : frame == 1 ? steps[channel]
                        : 2 * steps[at - Channels] - steps[at - 2 * Channels];
                    steps[at] = predicted + (frame < misses.Count ? misses[frame] : 0);
                }
            }
            return steps;
        }

        static List<int> NumbersIn(string text)
        {
            var numbers = new List<int>();
            long sum = 0, place = 1;
            foreach (char character in text)
            {
                int digit = Digits.IndexOf(character);
                sum += digit % Base * place;
                place *= Base;
                if (digit >= Base) continue;
                numbers.Add((int)(sum % 2 == 1 ? (1 - sum) / 2 : sum / 2));
                (sum, place) = (0, 1);
            }
            return numbers;
        }
    }
}
