#nullable enable

namespace Clipwright.Runtime
{
    /// <summary>Everything that a player holds between ticks.</summary>
    struct Playback
    {
        public State? State, Queued;
        public int Frame;
        /// <summary>How far time has gone toward the next frame, from 0 to 1.</summary>
        public double Fraction;
        /// <summary>The length that the game gave the state, or 0.</summary>
        public int Given;
        /// <summary>The index of the open window, or -1.</summary>
        public int Window;
        public int Hitpause, Facing;
        public bool Finished, Airborne;
        public uint Random;
        /// <summary>A state with no clip holds an earlier pose. These give that pose's state and clip time.</summary>
        public State? Held;
        public bool HeldAirborne;
        public double HeldTime;
        /// <summary>The clip time up to which root motion has been added to <see cref="Travel"/>.</summary>
        public double TravelledTo;
        public Place Travel;

        /// <summary>
        /// Draws a whole number below the count. It uses only integers, so every machine draws the same.
        /// </summary>
        public int Draw(int count)
        {
            unchecked
            {
                Random += 0x9e3779b9;
                uint mixed = (Random ^ (Random >> 16)) * 0x85ebca6b;
                mixed = (mixed ^ (mixed >> 13)) * 0xc2b2ae35;
                return (int)((mixed ^ (mixed >> 16)) >> 1) % count;
            }
        }
    }
}
