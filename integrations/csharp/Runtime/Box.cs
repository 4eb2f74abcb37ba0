#nullable enable

namespace Clipwright.Runtime
{
    /// <summary>In metres, on glTF's axes: Y is up, the character faces +Z, and its left is +X.</summary>
    public readonly struct Point
    {
        public readonly double X, Y, Z;

        public Point(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        internal Point Minus(in Point other) => new Point(X - other.X, Y - other.Y, Z - other.Z);

        internal double Dot(in Point other) => X * other.X + Y * other.Y + Z * other.Z;

        internal Point Toward(in Point other, double share) =>
            new Point(X + (other.X - X) * share, Y + (other.Y - Y) * share, Z + (other.Z - Z) * share);
    }

    /// <summary>
    /// A capsule in the character's space. It is a sphere if <see cref="From"/> and <see cref="To"/> are equal.
    /// </summary>
    public struct Box
    {
        public string Name;
        /// <summary>The hitboxes of one group hit once between them.</summary>
        public string? Group;
        /// <summary>The game's own data.</summary>
        public Json Data;
        public double Radius;
        public Point From, To;
        /// <summary>Where the box was on the frame before. If it was off then, these are where it is now.</summary>
        public Point LastFrom, LastTo;
    }
}
