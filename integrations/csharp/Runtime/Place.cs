#nullable enable
using System;

namespace Clipwright.Runtime
{
    /// <summary>
    /// Where a character stands, or how far it goes: metres on glTF's axes, and a turn about Y in radians.
    /// </summary>
    public struct Place
    {
        public double X, Y, Z, Yaw;

        /// <summary>Moves by a step that is in the space of the character that stands here.</summary>
        public void MoveBy(in Place step)
        {
            double sin = Math.Sin(Yaw), cos = Math.Cos(Yaw);
            X += step.X * cos + step.Z * sin;
            Y += step.Y;
            Z += step.Z * cos - step.X * sin;
            Yaw += step.Yaw;
        }
    }
}
