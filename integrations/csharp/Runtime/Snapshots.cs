#nullable enable
using System;
using System.Linq;
using System.Text;

namespace Clipwright.Runtime
{
    /// <summary>
    /// Saves a player as the same numbers that the JavaScript runtime does, so that either can restore the other's.
    /// </summary>
    static class Snapshots
    {
        public const int Length = 21;

        const int Header = 2;
        const double LeastId = 4503599627370496;
        const double NoState = -1;

        public static void Save(in Playback from, Character character, Span<double> snapshot)
        {
            if (snapshot.Length < Length) throw new ArgumentException($"A snapshot needs room for {Length} numbers.");
            Span<double> numbers = stackalloc double[]
            {
                character.SnapshotOwner, 0,
                from.State?.Id ?? NoState, from.Frame, from.Fraction, from.Given, from.Finished ? 1 : 0, from.Window,
                from.Queued?.Id ?? NoState, from.Hitpause, from.Airborne ? 1 : 0, from.Facing, from.Random,
                from.Held?.Id ?? NoState, from.HeldAirborne ? 1 : 0, from.HeldTime, from.TravelledTo,
                from.Travel.X, from.Travel.Y, from.Travel.Z, from.Travel.Yaw,
            };
            numbers[1] = Checksum(numbers);
            numbers.CopyTo(snapshot);
        }

        public static Playback Restore(Character character, ReadOnlySpan<double> snapshot)
        {
            string name = character.Id;
            if (snapshot.Length < Length || snapshot[0] != character.SnapshotOwner)
            {
                throw new ArgumentException(
                    $"That is not a snapshot of a player of {name}. Restore it into what saved it.");
            }
            if (snapshot[1] != Checksum(snapshot.Slice(0, Length)))
            {
                throw new ArgumentException(
                    $"That snapshot of {name} is changed. Keep every number as Save gave it, in 64 bits.");
            }

            State? StateOf(double id) => id == NoState ? null : character.StateWithId(id)
                ?? throw new ArgumentException(
                    $"That snapshot plays or queues a state that this build of {name} does not have. "
                    + "Load the build that saved it.");
            ReadOnlySpan<double> at = snapshot.Slice(Header);
            State? state = StateOf(at[0]);
            return new Playback
            {
                State = state, Frame = (int)at[1], Fraction = at[2], Given = (int)at[3], Finished = at[4] == 1,
                // A rebuild may have moved the state's windows.
                Window = at[5] < 0 || state == null ? -1 : state.WindowIndexAt((int)at[1]),
                Queued = StateOf(at[6]), Hitpause = (int)at[7], Airborne = at[8] == 1,
                Facing = (int)at[9], Random = (uint)at[10],
                Held = character.StateWithId(at[11]), HeldAirborne = at[12] == 1, HeldTime = at[13],
                TravelledTo = at[14],
                Travel = new Place { X = at[15], Y = at[16], Z = at[17], Yaw = at[18] },
            };
        }

        /// <summary>
        /// A whole number of 53 bits that stands for some names. It is a hash of their text as a JSON list.
        /// </summary>
        public static double IdOf(params string[] names)
        {
            uint high = 1, low = 2;
            foreach (char character in $"[{string.Join(",", names.Select(Quoted))}]")
            {
                low = Mix(low, character);
                high = Mix(high, low);
            }
            return LeastId + (high >> 12) * 4294967296.0 + low;
        }

        /// <summary>Escapes exactly what JSON.stringify does, which no writer of .NET's does.</summary>
        static string Quoted(string name)
        {
            var text = new StringBuilder("\"");
            foreach (char character in name)
            {
                int escape = "\"\\\b\f\n\r\t".IndexOf(character);
                if (escape >= 0) text.Append('\\').Append("\"\\bfnrt"[escape]);
                else if (character < ' ') text.Append($"\\u{(int)character:x4}");
                else text.Append(character);
            }
            return text.Append('"').ToString();
        }

        static uint Checksum(ReadOnlySpan<double> snapshot)
        {
            uint sum = (uint)snapshot.Length;
            foreach (double number in snapshot.Slice(Header))
            {
                // JSON turns -0 into 0.
                long bits = number == 0 ? 0 : BitConverter.DoubleToInt64Bits(number);
                sum = unchecked(Mix(Mix(sum, (uint)bits), (uint)(bits >> 32)));
            }
            return sum >> 2;
        }

        static uint Mix(uint sum, uint word)
        {
            uint product = unchecked((sum ^ word) * 0x85ebca6b);
            return product ^ (product >> 15);
        }
    }
}
