#nullable enable
using System;
using System.Collections.Generic;

namespace Clipwright.Runtime
{
    /// <summary>Where a character stands, and which way it is turned.</summary>
    public readonly struct Stance
    {
        readonly Point place;
        readonly double sin, cos;

        /// <param name="facing">-1 turns the character half round, exactly.</param>
        /// <param name="yaw">A turn about Y, in radians. At 0 the character faces +Z.</param>
        public Stance(double x, double y, double z, int facing = 1, double yaw = 0)
        {
            if (!double.IsFinite(x + y + z + yaw))
                throw new ArgumentException($"A stance must be finite, not x {x}, y {y}, z {z} and yaw {yaw}.");
            place = new Point(x, y, z);
            int side = facing < 0 ? -1 : 1;
            (sin, cos) = (Math.Sin(yaw) * side, Math.Cos(yaw) * side);
        }

        internal Point ToWorld(in Point point)
        {
            // A stance that was never constructed stands at the origin, unturned.
            double along = sin == 0 && cos == 0 ? 1 : cos;
            double x = point.X * along + point.Z * sin, z = point.Z * along - point.X * sin;
            return new Point(place.X + x, place.Y + point.Y, place.Z + z);
        }
    }

    /// <summary>
    /// Tests boxes against each other in the world. With no yaw, every machine gives the same answers.
    /// </summary>
    public static class Overlap
    {
        /// <summary>
        /// A sweep goes on by at least this far at a time, so it can miss only a graze of less than half as much.
        /// </summary>
        const double LeastStepMetres = 0.001;

        /// <summary>
        /// Whether a hitbox, swept from where it was on the frame before, touches another box as that box is now.
        /// </summary>
        /// <param name="attackerBefore">Where the attacker stood on the frame before, if it has moved.</param>
        public static bool Touches(
            in Box hitbox, in Stance attacker, in Box other, in Stance victim, Stance? attackerBefore = null)
        {
            Stance before = attackerBefore ?? attacker;
            Point from = attacker.ToWorld(hitbox.From), to = attacker.ToWorld(hitbox.To);
            Point lastFrom = before.ToWorld(hitbox.LastFrom), lastTo = before.ToWorld(hitbox.LastTo);
            Point start = victim.ToWorld(other.From), end = victim.ToWorld(other.To);
            double travel = Math.Max(Length(lastFrom.Minus(from)), Length(lastTo.Minus(to)));
            // No point of the box moves faster than its ends, so it is safe to go back along the sweep by the gap that
            // is left.
            for (double share = 0; ;)
            {
                double gap = Gap(from.Toward(lastFrom, share), to.Toward(lastTo, share), start, end);
                double clear = gap - hitbox.Radius - other.Radius;
                if (clear <= 0) return true;
                if (!(clear <= travel * (1 - share))) return false;
                share = Math.Min(1, share + Math.Max(clear, LeastStepMetres) / travel);
            }
        }

        /// <summary>The first hitbox that touches a hurtbox.</summary>
        /// <param name="spent">
        /// The groups that have hit this victim since the state began, and such hitboxes that have no group.
        /// </param>
        public static Box? FindHit(
            List<Box> hitboxes, in Stance attacker, List<Box> hurtboxes, in Stance victim,
            ICollection<string>? spent = null, Stance? attackerBefore = null)
        {
            foreach (Box hitbox in hitboxes)
            {
                if (spent?.Contains(hitbox.Group ?? hitbox.Name) == true) continue;
                foreach (Box hurtbox in hurtboxes)
                    if (Touches(hitbox, attacker, hurtbox, victim, attackerBefore)) return hitbox;
            }
            return null;
        }

        /// <summary>The least distance between two segments.</summary>
        static double Gap(in Point from, in Point to, in Point start, in Point end)
        {
            Point u = to.Minus(from), v = end.Minus(start), w = from.Minus(start);
            double uu = u.Dot(u), uv = u.Dot(v), vv = v.Dot(v), uw = u.Dot(w), vw = v.Dot(w);
            double skew = uu * vv - uv * uv;
            double onLine = Share(uv * vw - vv * uw, skew);
            double alongOther = Share(uv * onLine + vw, vv);
            double alongOwn = Share(uv * alongOther - uw, uu);
            return Length(from.Toward(to, alongOwn).Minus(start.Toward(end, alongOther)));
        }

        static double Share(double part, double whole) => whole > 0 ? Math.Clamp(part / whole, 0, 1) : 0;

        static double Length(in Point vector) => Math.Sqrt(vector.Dot(vector));
    }
}
